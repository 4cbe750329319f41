import { asText, at, type JsonObject } from '../../../core/base/json';
import type { Source } from '../../../core/model/exchange';
import { doubtAbout } from '../../decoding/doubt';
import { amountOf, bodyOf, headersOf, parsedText } from '../../decoding/fields';
import { type Format, NoRequest } from '../../decoding/format';
import { TRACES } from '../../json/layouts';
import { usageOf } from '../../decoding/usage';
import type { SharingParser } from '../../json/sharing';
import { type TraceStep, TracedCalls } from './calls';
import { first, MODEL, requestIn } from './conventions';
import { langfuseUsage } from './langfuse';
import { type TraceSpan, spansIn } from './spans';

/** The attributes that state what a span is, the most telling first, each with its values for a model call. */
const KINDS: [name: string, ofCall: RegExp][] = [
  ['openinference.span.kind', /^llm$/i],
  ['langfuse.observation.type', /^generation$/i],
  ['ai.operationId', /\.do(Generate|Stream)$/],
  ['gen_ai.operation.name', /chat|completion|generate_content|llm|^responses?$/i],
  ['llm.request.type', /chat|completion|generate_content|llm|^responses?$/i],
];
const PROMPTS = [
  'gen_ai.input.messages',
  'gen_ai.prompt.0.role',
  'llm.input_messages.0.message.role',
  'ai.prompt.messages',
];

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
    open(context) {
      const { file, outbox } = context;
      context.expect(TRACES);
      return (record, line) => {
        const spans = spansIn(record);
        if (!spans && !record.resourceMetrics && !record.resourceLogs) throw new NoRequest();
        for (const span of spans ?? []) {
          try {
            calls.add(stepOf(span, { file, line }, countingRest, context.parser), file, outbox);
          } catch (error) {
            outbox.skip({ file, line, reason: (error as Error).message, isHole: true });
          }
        }
      };
    },
    settle: calls.settle,
    forget: calls.forget,
  };
}

function stepOf(span: TraceSpan, source: Source, countingRest: Set<string>, parser: SharingParser): TraceStep {
  const { trace, id, parent, attributes } = span;
  const [name = '', ofCall] = KINDS.find(([name]) => attributes[name]) ?? [];
  const isCall = ofCall ? ofCall.test(asText(attributes[name])) : attributes['gen_ai.request.model'] !== undefined;
  if (!isCall) {
    const isLikeCall = first(attributes, ...MODEL) && first(attributes, ...COUNTS.input, ...PROMPTS);
    return { trace, id, parent, doubt: isLikeCall ? doubtAbout(attributes[name], source) : undefined };
  }
  const call = {
    source,
    time: span.start,
    durationMs: span.durationMs,
    headers: headersOf({ 'x-session-id': first(attributes, 'gen_ai.conversation.id', 'session.id') }),
    status: amountOf(attributes['http.response.status_code']),
    ...requestIn(span, parser),
    response: responseIn(span, countingRest, parser),
  };
  return { trace, id, parent, call };
}

function responseIn(
  { attributes, error, scope }: TraceSpan,
  countingRest: Set<string>,
  parser: SharingParser,
): JsonObject {
  const whole = bodyOf(attributes['output.value'], parser);
  if (whole?.usage && (whole.choices ?? whole.content ?? whole.output)) return whole;
  const [input, output, total, read, written] = Object.values(COUNTS).map((names) => first(attributes, ...names));
  if ((amountOf(read) ?? 0) + (amountOf(written) ?? 0) > (amountOf(input) ?? Infinity)) countingRest.add(scope);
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
