import { asArray, asObject, asString, at, isObject, type JsonObject, without } from '../../core/base/json';
import { amountOf, bodyOf, costOf, elapsed, headersOf, isPrompt, UNANSWERED } from '../decoding/fields';
import { eachRecord, type Format, NoRequest } from '../decoding/format';

/**
 * What OpenHands writes for each call to LiteLLM, and LiteLLM's own logging payload. Both hold the arguments of the
 * call in OpenAI's shape, which LiteLLM translates before it sends them.
 */
export const litellm: Format = {
  recognises: (record) => isObject(record.kwargs ?? record.model_parameters) && isPrompt(record),
  open: eachRecord((record, { parser, dates }) => {
    if (!isPrompt(record)) throw new NoRequest();
    // LiteLLM answered from a cache of its own, and sent no request.
    if (record.cache_hit === true) return undefined;
    const options = asObject(record.kwargs ?? record.model_parameters);
    const response = bodyOf(record.response, parser);
    // Where tool calls are emulated in text, `response` is rewritten and `raw_response` is what the model said.
    const said = bodyOf(record.raw_response, parser)?.choices;
    const { time: end, whyNoTime } = dates.read([record.endTime, record.timestamp]);
    const time =
      dates.read([record.startTime]).time ?? (end && Math.round(end - (amountOf(record.latency_sec) ?? 0) * 1000));
    const request = requestOf(record, options, response);
    const base = asString(record.api_base ?? options.api_base ?? options.base_url) ?? '';
    return {
      time,
      whyNoTime: time === undefined ? whyNoTime : undefined,
      url: (URL.canParse(base) ? new URL(base).origin : '') + pathOf(request),
      headers: headersOf(options.extra_headers),
      request,
      missing: lacksSystem(record, request) ? ['system'] : undefined,
      status: amountOf(asObject(record.error).status_code ?? asObject(record.error_information).error_code),
      durationMs: elapsed(time, end) || undefined,
      costUsd: costOf(record.response_cost ?? record.cost),
      response: said ? { ...response, choices: said } : (failureOf(record, response) ?? response),
    };
  }),
};

function requestOf(record: JsonObject, options: JsonObject, response: JsonObject | undefined): JsonObject {
  // The payload calls the input of a Responses request its messages.
  const isResponses = /responses/.test(asString(record.call_type) ?? '');
  const fields = Object.entries({
    model: record.model ?? options.model ?? response?.model,
    instructions: record.instructions,
    messages: isResponses ? undefined : record.messages,
    input: record.input ?? (isResponses ? record.messages : undefined),
    // Emulated tools are described in the messages, and not sent as tools.
    tools: record.raw_messages ? undefined : record.tools,
    ...without(options, 'extra_body', 'extra_headers'),
    ...asObject(options.extra_body),
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined && value !== null));
}

function pathOf({ messages, system }: JsonObject): string {
  if (!messages) return '/v1/responses';
  return system ? '/v1/messages' : '/v1/chat/completions';
}

/** The payload leaves out a system prompt that came in blocks, and the instructions of a Responses request. */
function lacksSystem({ call_type: type }: JsonObject, { system, instructions, messages }: JsonObject): boolean {
  if (system ?? instructions) return false;
  if (type === 'anthropic_messages') return at(asArray(messages)[0], 'role') !== 'system';
  return /responses/.test(asString(type) ?? '');
}

function failureOf(record: JsonObject, response: JsonObject | undefined): JsonObject | undefined {
  if (response?.choices ?? response?.output) return undefined;
  const words = [record.error_str, at(record, 'error_information', 'error_message'), at(record, 'error', 'message')];
  const message = words.map(asString).find(Boolean);
  if (message) return { error: { message } };
  return record.error || record.status === 'failure' ? UNANSWERED : undefined;
}
