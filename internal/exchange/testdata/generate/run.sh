#!/usr/bin/env bash
# Has other tools write the files in ../tools again: run.sh TOOLS [STEP...]
# TOOLS is a folder in which install.sh has put them. goldset must be on the PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# Not every tool can be made to send nothing, so they get a network of their own, with loopback alone.
[ "${OFFLINE-}" ] || OFFLINE=1 exec unshare -rn python3 "$here/offline.py" bash "$0" "$@"
tools=$(cd "$1" && pwd)
shift
mkdir -p "$here/../tools"
cd "$here/../tools"

export DEEPEVAL_TELEMETRY_OPT_OUT=1 RAGAS_DO_NOT_TRACK=true HF_HUB_OFFLINE=1 PYTHONDONTWRITEBYTECODE=1
export PHOENIX_HOST=127.0.0.1 PHOENIX_TELEMETRY_ENABLED=false PHOENIX_ALLOW_EXTERNAL_RESOURCES=false
export PROMPTFOO_DISABLE_TELEMETRY=1 PROMPTFOO_DISABLE_UPDATE=1 PROMPTFOO_DISABLE_SHARING=1
export PROMPTFOO_DISABLE_REMOTE_GENERATION=1 PROMPTFOO_CONFIG_DIR=$tools/pf/home

# python ENVIRONMENT SCRIPT ARG... runs a script beside the loopback server.
python() { python3 "$here/loopback.py" "$tools/$1/bin/python" "$here/$2" "${@:3}"; }

step_otel() {
  python clients from_otel.py openinference openinference
  OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true python clients from_otel.py genai genai-events
  OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental \
    python clients from_otel.py genai genai-attributes
}
step_openai() { python clients from_openai.py; }
step_langsmith() { python clients from_langsmith.py; }
step_langfuse() { python clients from_langfuse.py; }
step_phoenix() { python phoenix from_phoenix.py; }
step_ragas() { python ragas from_ragas.py; }
step_deepeval() {
  python deepeval from_deepeval.py
  rm -rf .deepeval
}
step_vercel() {
  for version in 5 6; do
    python3 "$here/loopback.py" node "$here/from_vercel.mjs" "$tools/ai$version" "vercel-$version"
  done
}
step_promptfoo() {
  python3 "$here/loopback.py" python3 "$here/from_promptfoo.py" "$tools/pf/node_modules/.bin/promptfoo"
}
step_exports() (
  out=$PWD
  cd "$(mktemp -d)"
  mkdir dev
  cp "$here/verdicts.yaml" dev
  printf 'format: 1\nname: verdicts\n' > goldset.yaml
  goldset export --to inspect -o samples.jsonl
  python inspect in_inspect.py samples.jsonl "$out/inspect-log.json"
  goldset export --to promptfoo -o config.yaml
  python3 "$here/loopback.py" "$tools/pf/node_modules/.bin/promptfoo" eval -c config.yaml -r openai:chat:loopback \
    --no-cache --no-write --no-table -o results.jsonl || [ $? = 100 ] # for failed tests
  cp results.jsonl "$out/promptfoo-results.jsonl"
  rm -r "$PWD"
)
step_versions() {
  local python='inspect.ai|deepeval|ragas|langsmith|langfuse|arize.phoenix|pytest|[a-z_]*instrumentation_openai[_v2]*'
  {
    printf '%s\n' "$tools"/*/lib/*/site-packages/*.dist-info | sed -nE "s/.*\/($python)-(.*).dist-info/\1 \2/p"
    for package in "$tools"/{pf/node_modules/promptfoo,ai?/node_modules/ai}; do
      node -p "const p = require('$package/package.json'); p.name + ' ' + p.version"
    done
  } | sort -u > VERSIONS
}
step_pytest() {
  local report=$PWD/pytest.xml
  (cd "$here" && "$tools/inspect/bin/pytest" -q -p no:cacheprovider --tb=no --rootdir . -c /dev/null \
    --junitxml "$report" test_shop.py) || [ $? = 1 ]
  sed -i "s|$here/||g; s| hostname=\"[^\"]*\"||" "$report"
}

steps=${*:-$(compgen -A function step_ | cut -d_ -f2-)}
for step in $steps; do "step_$step"; done
