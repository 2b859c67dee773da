#!/usr/bin/env bash
# Runs a real Temporal server or a real S3-compatible one on loopback, for tests and for trying a cluster out.
#
#   cluster-servers.sh install            installs both from conda-forge, and prints their folder
#   cluster-servers.sh temporal DIR PORT  keeps its state in DIR, so it can be started again
#   cluster-servers.sh s3 DIR PORT        takes PORT and the seven after it; the bucket is "phrasemill"
#
# The S3 server's keys are made up: AWS_ACCESS_KEY_ID=made-up AWS_SECRET_ACCESS_KEY=made-up-secret. The script
# needs micromamba and curl.
set -euo pipefail

programs=$(bash "$(dirname "${BASH_SOURCE[0]}")/conda.sh" temporalio-cli=1.7.0 seaweedfs=4.18)

case ${1:-} in
install)
  echo "$programs"
  ;;
temporal)
  dir=${2:?give a folder} port=${3:?give a port}
  mkdir -p "$dir"
  TEMPORAL_VERSION_CHECK_DISABLED=1 exec "$programs/temporal" server start-dev --headless --ip 127.0.0.1 --port "$port" \
    --db-filename "$dir/temporal.db" --log-level error
  ;;
s3)
  dir=${2:?give a folder} port=${3:?give a port}
  mkdir -p "$dir/data"
  cd "$dir"
  echo '{"identities": [{"name": "phrasemill", "actions": ["Admin", "Read", "Write", "List"],
    "credentials": [{"accessKey": "made-up", "secretKey": "made-up-secret"}]}]}' >keys.json
  curl --silent --fail --noproxy '*' --retry 120 --retry-delay 1 --retry-all-errors --request PUT --output /dev/null \
    --aws-sigv4 aws:amz:us-east-1:s3 --user made-up:made-up-secret --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' \
    "http://127.0.0.1:$port/phrasemill" &
  exec "$programs/weed" -logtostderr server -dir data -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.peers none -master.telemetry=false \
    -s3 -s3.config keys.json -s3.port "$port" -s3.port.grpc $((port + 1)) -s3.port.iceberg 0 \
    -master.port $((port + 2)) -master.port.grpc $((port + 3)) -volume.port $((port + 4)) -volume.port.grpc $((port + 5)) \
    -filer.port $((port + 6)) -filer.port.grpc $((port + 7)) -master.volumeSizeLimitMB 1024 -volume.max 64 -volume.minFreeSpace 1
  ;;
*)
  sed -n '2,9s/^# \?//p' "${BASH_SOURCE[0]}" >&2
  exit 2
  ;;
esac
