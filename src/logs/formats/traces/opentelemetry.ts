import { asText, at, type JsonObject } from '../../../core/base/json';
import { amountOf, bodyOf, headersOf, parsedText } from '../../decoding/fields';
import { type Format, NoRequest } from '../../decoding/format';
import { usageOf } from '../../decoding/usage';
import type { SharingParser } from '../../json/sharing';
import { TracedCalls } from './calls';
import { first, isModelCall, requestIn } from './conventions';
import { langfuseUsage } from './langfuse';
import { type Span, spansIn } from './spans';

const COUNTS = {
  input: [
    'gen_ai.usage.input_tokens',
    'gen_ai.usage.prompt_tokens',
    'llm.token_count.prompt',
    'ai.usage.inputTokens',
    'ai.usage.promptTokens',
  ],
  output: [
    'gen_ai.usage.output_tokens',
    'gen_ai.usage.completion_tokens',
    'llm.token_count.completion',
    'ai.usage.outputTokens',
    'ai.usage.completionTokens',
  ],
  total: ['gen_ai.usage.total_tokens', 'llm.usage.total_tokens', 'llm.token_count.total', 'ai.usage.totalTokens'],
  read: [
    'gen_ai.usage.cache_read.input_tokens',
    'gen_ai.usage.cache_read_input_tokens',
    'gen_ai.usage.input_tokens.cached',
    'gen_ai.usage.cached_tokens',
    'gen_ai.usage.details.cache_read_tokens',
    'gen_ai.usage.details.cache_read_input_tokens',
    'llm.token_count.prompt_details.cache_read',
    'ai.usage.inputTokenDetails.cacheReadTokens',
    'ai.usage.cachedInputTokens',
  ],
  written: [
    'gen_ai.usage.cache_write.input_tokens',
    'gen_ai.usage.cache_creation.input_tokens',
    'gen_ai.usage.cache_creation_input_tokens',
    'gen_ai.usage.cache_write_input_tokens',
    'gen_ai.usage.details.cache_write_tokens',
    'gen_ai.usage.details.cache_creation_input_tokens',
    'llm.token_count.prompt_details.cache_write',
    'ai.usage.inputTokenDetails.cacheWriteTokens',
  ],
};

export function openTelemetry(): Format {
  const calls = new TracedCalls();
  /** The instrumentations that were seen to leave cached tokens out of their input count, against the conventions. */
  const countingRest = new Set<string>();
  return {
    recognises: (record) => spansIn(record) !== undefined,
    // The Collector can write metrics and logs into the same file.
    hasOtherRecords: true,
    open:
      ({ file, parser, outbox }) =>
      (record, line) => {
        const spans = spansIn(record);
        if (!spans && !record.resourceMetrics && !record.resourceLogs) throw new NoRequest();
        for (const span of spans ?? []) {
          const { trace, id, parent, attributes } = span;
          const call = isModelCall(span)
            ? {
                source: { file, line },
                time: span.start,
                durationMs: span.durationMs,
                headers: headersOf({ 'x-session-id': first(attributes, 'gen_ai.conversation.id', 'session.id') }),
                status: amountOf(attributes['http.response.status_code']),
                ...requestIn(span, parser),
                response: responseIn(span, countingRest, parser),
              }
            : undefined;
          calls.add({ trace, id, parent, call }, file, outbox);
        }
      },
    settle: calls.settle,
    forget: calls.forget,
  };
}

function responseIn({ attributes, error, scope }: Span, countingRest: Set<string>, parser: SharingParser): JsonObject {
  const whole = bodyOf(attributes['output.value'], parser);
  if (whole?.usage && (whole.choices ?? whole.content ?? whole.output)) return whole;
  const [input, output, total, read, written] = Object.values(COUNTS).map((names) =>
    amountOf(first(attributes, ...names)),
  );
  if ((read ?? 0) + (written ?? 0) > (input ?? Infinity)) countingRest.add(scope);
  const anthropics = at(parsedText(attributes['ai.response.providerMetadata']), 'anthropic', 'usage');
  const googles = at(parsedText(attributes['gcp.vertex.agent.llm_response']), 'usage_metadata');
  const usage =
    anthropics ??
    langfuseUsage(parsedText(attributes['langfuse.observation.usage_details'])) ??
    usageOf(
      { input, output, total, written, read: read ?? at(googles, 'cached_content_token_count') },
      countingRest.has(scope) || undefined,
    ) ??
    googles;
  return {
    model: attributes['gen_ai.response.model'],
    usage,
    error: error === undefined ? undefined : { message: error || asText(attributes['error.type']) },
  };
}
