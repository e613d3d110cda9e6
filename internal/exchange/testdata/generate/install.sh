#!/usr/bin/env bash
# Installs the tools that run.sh needs into a folder outside the checkout: install.sh TOOLS [NAME...]
# It needs uv and npm. ../tools/VERSIONS says which versions wrote the files there.
set -euo pipefail
mkdir -p "$1"
cd "$1"
shift

python() { uv venv -q --allow-existing "$1" && uv pip install -q --python "$1" "${@:2}"; }
node() { npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$1" "${@:2}"; }
otel=(zod @opentelemetry/{api,resources,sdk-trace-node,exporter-trace-otlp-http})

tool_inspect() { python inspect inspect-ai openai pytest; }
tool_clients() {
  python clients openai langsmith langfuse langchain-openai opentelemetry-sdk opentelemetry-exporter-otlp-proto-http \
    opentelemetry-instrumentation-openai-v2 'opentelemetry-util-genai<1' openinference-instrumentation-openai
}
tool_ragas() { python ragas ragas pandas 'langchain-community<0.4'; }
tool_deepeval() { python deepeval deepeval; }
tool_phoenix() { python phoenix arize-phoenix 'opentelemetry-sdk<1.44' openai openinference-instrumentation-openai; }
tool_promptfoo() { node pf promptfoo; }
tool_vercel() {
  node ai5 ai@5 @ai-sdk/openai@2 "${otel[@]}"
  node ai6 ai@6 @ai-sdk/openai@3 "${otel[@]}"
}

names=${*:-$(compgen -A function tool_ | cut -d_ -f2-)}
for name in $names; do "tool_$name"; done
