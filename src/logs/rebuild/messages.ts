// Reads messages as tracers and frameworks store them: OpenTelemetry's parts, the AI SDK's, LangChain's, or an API's.
import {
  asArray,
  asObject,
  asString,
  asText,
  at,
  isObject,
  type Json,
  type JsonObject,
  without,
} from '../../core/base/json';
import { parsedText } from '../decoding/fields';

export type MessagePart = { marker?: Json } & (
  | { kind: 'text'; text: string }
  | { kind: 'call'; id?: Json; name?: Json; input?: Json }
  | { kind: 'result'; id?: Json; output?: Json }
  | { kind: 'other'; value: JsonObject }
);

export interface RebuiltMessage {
  role: string;
  parts: MessagePart[];
}

const ROLES: Record<string, string> = { human: 'user', ai: 'assistant', model: 'assistant', function: 'tool' };

export function messageOf(logged: Json): RebuiltMessage {
  if (!isObject(logged)) return { role: 'user', parts: partsOf(logged) };
  const fields = asObject(logged.kwargs ?? logged.data ?? logged);
  // LangChain names the role by the message's class.
  const type = asString(asArray(logged.id).at(-1))?.replace(/Message(Chunk)?$/, '') ?? asString(logged.type);
  const name = (asString(fields.role) ?? type ?? 'user').toLowerCase();
  // An item of OpenAI's Responses has no role.
  if (name === 'function_call' || name === 'reasoning') return { role: 'assistant', parts: [partOf(logged)] };
  if (name === 'function_call_output') return { role: 'tool', parts: [partOf(logged)] };

  const content = fields.parts ?? fields.content;
  const parts: MessagePart[] = fields.tool_call_id
    ? [{ kind: 'result', id: fields.tool_call_id, output: content }]
    : partsOf(content);
  const inContent = new Set(parts.filter((part) => part.kind === 'call').map(({ id }) => id));
  for (const call of asArray(fields.tool_calls).map(asObject)) if (!inContent.has(call.id)) parts.push(callOf(call));
  const last = parts.at(-1);
  if (last) last.marker ??= markerOf(fields);
  return { role: ROLES[name] ?? name, parts };
}

export function partsOf(content: Json | undefined): MessagePart[] {
  return [content ?? []]
    .flat()
    .map((part) => ({ ...partOf(part), marker: markerOf(part) }))
    .filter((part) => part.kind !== 'text' || part.text !== '' || part.marker);
}

export function markerOf(logged: Json): Json | undefined {
  const options = Object.values(asObject(at(logged, 'providerOptions')));
  const markers = [logged, ...options].map((holder) => at(holder, 'cache_control') ?? at(holder, 'cacheControl'));
  const point = at(logged, 'providerOptions', 'bedrock', 'cachePoint');
  return markers.find(isObject) ?? (point ? { type: 'ephemeral', ttl: at(point, 'ttl') } : undefined);
}

function partOf(part: Json): MessagePart {
  if (!isObject(part)) return { kind: 'text', text: asText(part) };
  switch (part.type) {
    case 'text':
    case 'input_text':
    case 'output_text':
      return { kind: 'text', text: asText(part.text ?? part.content) };
    case 'tool_call':
    case 'tool-call':
    case 'tool_use':
    case 'function_call':
      return callOf(part);
    case 'tool_call_response':
    case 'tool-result':
    case 'tool_result':
    case 'function_call_output': {
      const output = part.response ?? part.result ?? part.content ?? at(part.output, 'value') ?? part.output;
      return { kind: 'result', id: part.tool_use_id ?? part.toolCallId ?? part.call_id ?? part.id, output };
    }
    case 'reasoning':
      return { kind: 'other', value: { type: 'thinking', thinking: part.text ?? part.content ?? part.summary } };
    default:
      if (part.type === undefined && typeof part.text === 'string') return { kind: 'text', text: part.text };
      return { kind: 'other', value: without(part, 'cache_control', 'providerOptions') };
  }
}

function callOf(call: JsonObject): MessagePart {
  const { name, toolName, arguments: text, args, input } = asObject(call.function ?? call);
  const given = text ?? args ?? input;
  return {
    kind: 'call',
    id: call.toolCallId ?? call.call_id ?? call.id,
    name: name ?? toolName,
    input: parsedText(given) ?? given,
  };
}
