# goreleaser release --snapshot --clean builds the archives in dist, on Linux x64. With ONLY_NATIVE set it
# leaves out the other platforms.
version: 2
project_name: phrasemill

before:
  hooks:
    - bash scripts/release-files.sh

# The version and the commit are those that Go records, so no flag sets them.
builds:
  - &native
    id: phrasemill
    main: ./cmd/phrasemill
    binary: phrasemill
    targets: [linux_amd64_v1]
    env: [CGO_ENABLED=1]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *native
    id: cluster
    main: ./cmd/phrasemill-cluster
    binary: phrasemill-cluster
  - &portable
    <<: *native
    id: phrasemill-portable
    targets: [linux_arm64, darwin_arm64]
    env: [CGO_ENABLED=0]
    skip: '{{ isEnvSet "ONLY_NATIVE" }}'
  - <<: *portable
    id: cluster-portable
    main: ./cmd/phrasemill-cluster
    binary: phrasemill-cluster

archives:
  - id: native
    ids: [phrasemill, cluster]
    wrap_in_directory: true
    files:
      - &docs docs
      - &examples examples
      - README.md
      - LICENSE
      - &completions {src: .release/completions, dst: completions}
      - &licenses {src: .release/licenses, dst: licenses}
      - {src: .release/onnxruntime/licenses, dst: licenses/onnxruntime}
      - {src: .release/onnxruntime/libonnxruntime.so, dst: ., strip_parent: true}
  - id: portable
    ids: [phrasemill-portable, cluster-portable]
    wrap_in_directory: true
    files: [*docs, *examples, README.md, LICENSE, *completions, *licenses]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
