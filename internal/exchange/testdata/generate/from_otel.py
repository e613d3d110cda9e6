"""Spans and logs of one instrumentation of OpenAI's client: from_otel.py genai|openinference NAME."""

import sys

import openai
from google.protobuf.json_format import MessageToDict
from openinference.instrumentation.openai import OpenAIInstrumentor as OpenInference
from opentelemetry.exporter.otlp.proto.common._log_encoder import encode_logs
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor as GenAI
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import shop

library, name = sys.argv[1:]
spans, logs = InMemorySpanExporter(), InMemoryLogRecordExporter()
tracing, logging = TracerProvider(), LoggerProvider()
tracing.add_span_processor(SimpleSpanProcessor(spans))
logging.add_log_record_processor(SimpleLogRecordProcessor(logs))
instrumentor = GenAI() if library == "genai" else OpenInference()
instrumentor.instrument(tracer_provider=tracing, logger_provider=logging)
shop.ask_all(openai.OpenAI())

# Protobuf's own JSON has ids in base64, as Tempo's has.
envelopes = [encode_spans(spans.get_finished_spans()), encode_logs(logs.get_finished_logs())]
shop.write_lines(f"{name}.otlp.jsonl", filter(None, map(MessageToDict, envelopes)))
if library == "openinference":
    with open(f"{name}.console.json", "w", encoding="utf-8") as console:
        console.writelines(span.to_json() + "\n" for span in spans.get_finished_spans())
