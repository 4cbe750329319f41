import { asObject, isObject, type JsonObject, without } from '../../../core/json';
import { amountOf, bodyOf, elapsed, headersOf, isPrompt, UNANSWERED } from '../fields';
import { eachRecord, type Format, NO_REQUEST } from '../format';
import { timeOf } from '../time';

/**
 * What OpenHands writes for each call to LiteLLM, and LiteLLM's own logging payload. Both hold the arguments of the
 * call in OpenAI's shape, which LiteLLM translates before it sends them.
 */
export const litellm: Format = {
  recognises: (record) => isObject(record.kwargs ?? record.model_parameters) && isPrompt(record),
  open: eachRecord((record, { parser }) => {
    if (!isPrompt(record)) throw new Error(NO_REQUEST);
    const options = asObject(record.kwargs ?? record.model_parameters);
    const response = bodyOf(record.response, parser);
    // Where tool calls are emulated in text, `response` is rewritten and `raw_response` is what the model said.
    const said = bodyOf(record.raw_response, parser)?.choices;
    const end = timeOf(record.endTime ?? record.timestamp);
    const time = timeOf(record.startTime) ?? (end && Math.round(end - (amountOf(record.latency_sec) ?? 0) * 1000));
    return {
      time,
      url: record.messages ? '/v1/chat/completions' : '/v1/responses',
      headers: headersOf(options.extra_headers),
      request: requestOf(record, options, response),
      status: amountOf(asObject(record.error).status_code ?? asObject(record.error_information).error_code),
      durationMs: elapsed(time, end) || undefined,
      response: said ? { ...response, choices: said } : (response ?? (record.error ? UNANSWERED : undefined)),
    };
  }),
};

function requestOf(record: JsonObject, options: JsonObject, response: JsonObject | undefined): JsonObject {
  const fields = Object.entries({
    model: record.model ?? options.model ?? response?.model,
    instructions: record.instructions,
    messages: record.messages,
    input: record.input,
    // Emulated tools are described in the messages, and not sent as tools.
    tools: record.raw_messages ? undefined : record.tools,
    ...without(options, 'extra_body', 'extra_headers'),
    ...asObject(options.extra_body),
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined && value !== null));
}
