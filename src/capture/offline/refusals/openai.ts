// What Chat Completions and the Responses API refuse.
import { asArray, asString, at, type Json, type JsonObject } from '../../../core/base/json';
import { tryParse } from '../../../logs/stream/parse';
import { names, objectsIn, refusal, unknownFields, type CheckedRequest, type ProviderRefusal } from './refusal';

const SHARED_FIELDS = names(`model metadata moderation parallel_tool_calls prompt_cache_key prompt_cache_options
  prompt_cache_retention safety_identifier service_tier store stream stream_options temperature tool_choice tools
  top_logprobs top_p user`);
const CHAT_FIELDS = names(`messages audio frequency_penalty function_call functions logit_bias logprobs
  max_completion_tokens max_tokens modalities n prediction presence_penalty reasoning_effort response_format seed stop
  verbosity web_search_options`);
const RESPONSES_FIELDS = names(`access_programs background background_options client_metadata context_management
  conversation image include input instructions max_output_tokens max_tool_calls previous_response_id prompt reasoning
  storage_routing text truncation type generate`);
const CHAT_ROLES = names('system developer user assistant tool function');
const LONGEST_CACHE_KEY = 64;

export function* chatRefusals(checked: CheckedRequest): Generator<ProviderRefusal> {
  const { request, isForMaker } = checked;
  const messages = objectsIn(request.messages);
  if (isForMaker) {
    yield* fields(checked, CHAT_FIELDS, messages);
    if (request.stream_options && !request.stream) {
      yield refusal("The 'stream_options' parameter is only allowed when 'stream' is enabled.");
    }
    if (at(request, 'prompt_cache_options', 'ttl') === '12h')
      yield refusal("Invalid value: '12h'.", 'prompt_cache_options.ttl');
  }
  const unanswered =
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.";
  let open: (Json | undefined)[] = [];
  for (const [i, message] of messages.entries()) {
    const place = `messages[${i}]`;
    const { role, content, tool_calls, tool_call_id } = message;
    if (!CHAT_ROLES.includes(asString(role) ?? ''))
      yield refusal(`Invalid value for 'role': ${JSON.stringify(role)}.`, place);
    const mayBeEmpty =
      role === 'assistant' && (tool_calls ?? message.function_call ?? message.audio ?? message.refusal);
    if (typeof content !== 'string' && !Array.isArray(content) && !mayBeEmpty) {
      yield refusal("Invalid value for 'content': expected a string or a list of parts.", place);
    }
    if (asArray(content).some((part) => !at(part, 'type')))
      yield refusal("Missing required parameter: 'content.type'.", place);
    if (role === 'tool') {
      if (!open.includes(tool_call_id)) {
        yield refusal("Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.", place);
      }
      open = open.filter((id) => id !== tool_call_id);
    } else {
      if (open.length) yield refusal(unanswered, place);
      open = objectsIn(tool_calls).map(({ id }) => id);
    }
  }
  if (open.length) yield refusal(unanswered);
}

export function* responsesRefusals(checked: CheckedRequest): Generator<ProviderRefusal> {
  const { request, isForMaker } = checked;
  const items = objectsIn(request.input);
  if (isForMaker) {
    yield* fields(checked, RESPONSES_FIELDS, items);
    for (const [i, item] of items.entries()) yield* responsesParts(item, `input[${i}]`);
  }
  // The provider holds the other half of a call that it has stored.
  const isWhole =
    !request.previous_response_id && !request.conversation && !items.some(({ type }) => type === 'item_reference');
  const calls = new Map(items.filter(isClientCall).map((call) => [call.call_id, call]));
  const outputs = new Map(items.filter(isOutput).map((output) => [output.call_id, output]));
  for (const [id, call] of calls) {
    const output = outputs.get(id);
    if (output?.type !== `${asString(call.type)}_output`)
      yield refusal('No tool output found for a call.', asString(id));
    else if (needsJson(call, request) && !isJson(output.output)) {
      yield refusal("The output does not match the function's 'output_schema'.", asString(id));
    }
  }
  for (const [id, { type }] of outputs) {
    if (isWhole && type === 'function_call_output' && !calls.has(id)) {
      yield refusal('No tool call found for a function call output.', asString(id));
    }
  }
}

function* fields(
  { request, rules }: CheckedRequest,
  own: string[],
  messages: JsonObject[],
): Generator<ProviderRefusal> {
  for (const field of unknownFields(request, [...SHARED_FIELDS, ...own]))
    yield refusal(`Unknown parameter: '${field}'.`);
  const key = request.prompt_cache_key ?? '';
  if (typeof key !== 'string' || key.length > LONGEST_CACHE_KEY) {
    yield refusal(`Invalid 'prompt_cache_key': expected a string with maximum length ${LONGEST_CACHE_KEY}.`);
  }
  if (rules.entries === 'messages') return;
  if (request.prompt_cache_options) yield refusal('prompt_cache_options is not supported on this model');
  if (messages.some(({ content }) => objectsIn(content).some((part) => part.prompt_cache_breakpoint))) {
    yield refusal('prompt_cache_breakpoint is not supported on this model');
  }
}

function* responsesParts(item: JsonObject, place: string): Generator<ProviderRefusal> {
  const foreign = item.role === 'assistant' ? 'input_text' : 'output_text';
  for (const part of item.role ? objectsIn(item.content) : []) {
    if (part.type === 'text' || part.type === foreign)
      yield refusal(`Invalid value: '${part.type}'.`, `${place}.content`);
    if (part.cache_control) yield refusal("Unknown parameter: 'cache_control'.", `${place}.content`);
  }
  if (/\s/.test(asString(at(item, 'output', 'image_url')) ?? '')) {
    yield refusal("Invalid 'image_url'. Expected a valid URL.", `${place}.output`);
  }
}

function isClientCall({ type }: JsonObject): boolean {
  return /^(?:function|custom_tool|computer|shell|apply_patch)_call$/.test(asString(type) ?? '');
}

function isOutput({ type }: JsonObject): boolean {
  return asString(type)?.endsWith('_call_output') === true;
}

function needsJson({ name }: JsonObject, { tools }: JsonObject): boolean {
  return objectsIn(tools).some((tool) => tool.name === name && tool.output_schema);
}

function isJson(output: Json | undefined): boolean {
  return typeof output !== 'string' || tryParse(output) !== undefined;
}
