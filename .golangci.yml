version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - depguard
  settings:
    # Imports point one way, down these layers. Tests may reach up, to make their fixtures.
    #   5  cmd
    #   4  pipeline, train, internal/server
    #   3  index, generate
    #   2  ingest, parse, keywords, synonyms, shard
    #   1  syntax, sse
    # A numbered rule covers a layer and all below it, and denies the one above. .ci/check-layers tests the rules.
    depguard:
      rules:
        layer-1:
          files: ["${base-path}/{syntax,sse}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/ingest
            - pkg: github.com/phrasemill/phrasemill/parse
            - pkg: github.com/phrasemill/phrasemill/keywords
            - pkg: github.com/phrasemill/phrasemill/synonyms
            - pkg: github.com/phrasemill/phrasemill/shard
        layer-2:
          files: ["${base-path}/{syntax,sse,ingest,parse,keywords,synonyms,shard}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/index
            - pkg: github.com/phrasemill/phrasemill/generate
        # Each package of layer 4 is for the commands alone, so pipeline and train meet only in shards.
        pipeline:
          files: ["$all", "!${base-path}/{pipeline,cmd,bench,examples}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/pipeline
        train:
          files: ["$all", "!${base-path}/{train,cmd,bench,examples}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/train
        server:
          files: ["$all", "!${base-path}/{internal/server,cmd,bench,examples}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/internal/server
        commands:
          files: ["$all", "!${base-path}/cmd/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/cmd

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
