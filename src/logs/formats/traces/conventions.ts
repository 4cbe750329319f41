// What each convention for spans holds of a request.
import { asArray, asObject, asString, asText, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { bodyOf, isPrompt, parsedText } from '../../decoding/fields';
import { remembered, rememberedByName } from '../../json/remembered';
import type { SharingParser } from '../../json/sharing';
import { type Pieces, piecesOf, rebuild } from '../../rebuild/request';
import type { TraceSpan } from './spans';

export const MODEL = [
  'gen_ai.request.model',
  'llm.request.model_name',
  'llm.model_name',
  'ai.model.id',
  'langfuse.observation.model.name',
  'gen_ai.response.model',
];
const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;

export function requestIn(
  span: TraceSpan,
  parser: SharingParser,
): Pick<Exchange, 'url' | 'request' | 'missing' | 'lacksMarkers'> {
  const { attributes } = span;
  const model = first(attributes, ...MODEL);
  // OpenInference keeps the arguments of an SDK's call whole, and so does Google's ADK.
  const body = bodyOf(first(attributes, 'input.value', 'gcp.vertex.agent.llm_request'), parser);
  if (body && (body.model ?? body.modelId) && isPrompt(body))
    return { url: asString(attributes['url.full']), request: body };

  const provider = first(
    attributes,
    'gen_ai.provider.name',
    'gen_ai.system',
    'llm.provider',
    'llm.system',
    'ai.model.provider',
  );
  const host = first(attributes, 'gen_ai.openai.api_base', 'server.address');
  const pieces =
    aiSdk(span) ??
    genAi(span) ??
    numbered(span, parser) ??
    inEvents(span) ??
    piecesOf(attributes['langfuse.observation.input']);
  return rebuild({ model, provider, host, ...pieces }, parser);
}

export function first(attributes: JsonObject, ...names: string[]): Json | undefined {
  return names.map((name) => attributes[name]).find((value) => value !== undefined && value !== null);
}

function aiSdk({ attributes }: TraceSpan): Pieces | undefined {
  const messages = attributes['ai.prompt.messages'];
  if (messages === undefined) return undefined;
  return { messages, tools: toolsOf(attributes['ai.prompt.tools'] ?? []), keepsMarkers: true };
}

/** Tool definitions are a choice of their own here, so their absence shows nothing. */
function genAi({ attributes, events }: TraceSpan): Pieces | undefined {
  const details = events.find((event) => event.attributes['gen_ai.input.messages'])?.attributes;
  const all = details ? { ...attributes, ...details } : attributes;
  if (all['gen_ai.input.messages'] === undefined) return undefined;
  const system = all['gen_ai.system_instructions'];
  const isCut = /^\[\s*\{/.test(asString(system) ?? '') && !listOf(system);
  return isCut ? { tools: headIn(all).tools } : { ...headIn(all), messages: all['gen_ai.input.messages'] };
}

/** The system prompt and the tools, which have attributes apart from the messages. */
export function headIn(attributes: JsonObject): Pick<Pieces, 'system' | 'tools'> {
  const system = attributes['gen_ai.system_instructions'];
  const tools = toolsOf(attributes['gen_ai.tool.definitions'] ?? attributes['ai.prompt.tools']);
  return { system: listOf(system) ?? system, tools: tools ?? numberedTools(numberedLists(attributes)) };
}

function numbered({ attributes, isPartial }: TraceSpan, parser: SharingParser): Pieces | undefined {
  const lists = numberedLists(attributes);
  const messages =
    lists.get('gen_ai.prompt')?.map((message) => fromOpenLlmetry(parser.share(message))) ??
    lists.get('llm.input_messages')?.map((message) => fromOpenInference(parser.share(message))) ??
    [];
  if (messages.length === 0) return undefined;
  if (isPartial) return {};
  const params = parsedText(attributes['llm.invocation_parameters']);
  const tools = numberedTools(lists) ?? asArray(at(params, 'tools'));
  return { messages, tools, params, system: messages[0]?.role === 'system' ? undefined : at(params, 'system') };
}

/** The first GenAI conventions gave each message an event, or the whole prompt one. */
function inEvents({ attributes, events, isPartial }: TraceSpan): Pieces | undefined {
  const whole = events.find(({ name }) => name === 'gen_ai.content.prompt')?.attributes ?? attributes;
  if (whole['gen_ai.prompt']) return piecesOf(whole['gen_ai.prompt']);
  const messages = events.flatMap(({ name, attributes: { content, id, tool_calls: calls } }) => {
    const role = MESSAGE_EVENT.exec(name)?.[1];
    return role
      ? {
          role,
          content: listOfParts(content) ?? content,
          tool_call_id: role === 'tool' ? id : undefined,
          tool_calls: listOf(calls),
        }
      : [];
  });
  return messages.length > 0 && !isPartial ? { messages } : undefined;
}

function numberedTools(lists: Map<string, JsonObject[]>): Json[] | undefined {
  const schemas = (lists.get('llm.tools') ?? []).flatMap<Json>((tool) => tool['tool.json_schema'] ?? []);
  const tools = [...(lists.get('llm.request.functions') ?? []), ...schemas];
  return tools.length > 0 ? toolsOf(tools) : undefined;
}

const fromOpenLlmetry = remembered((message: JsonObject): JsonObject => ({
  ...message,
  content: listOfParts(message.content) ?? message.content,
  tool_calls: numberedLists(message).get('tool_calls') ?? [],
}));

const fromOpenInference = remembered((message: JsonObject): JsonObject => {
  const lists = numberedLists(message);
  return {
    role: message['message.role'],
    tool_call_id: message['message.tool_call_id'],
    content:
      message['message.content'] ??
      (lists.get('message.contents') ?? []).flatMap<Json>(
        (part) => part['message_content.text'] ?? (part['tool_call.id'] ? [] : part),
      ),
    tool_calls: (lists.get('message.tool_calls') ?? []).map((call) => ({
      id: call['tool_call.id'],
      name: call['tool_call.function.name'],
      arguments: call['tool_call.function.arguments'],
    })),
  };
});

const placeOf = rememberedByName((key) => {
  const [, list, index, name] = /^(\D+)\.(\d+)\.(.+)/.exec(key) ?? [];
  return list && name ? { list, index: Number(index), name } : null;
});

/** OpenLLMetry and OpenInference spread a list over attributes such as `gen_ai.prompt.0.role`. */
function numberedLists(attributes: JsonObject): Map<string, JsonObject[]> {
  const lists = new Map<string, Record<number, JsonObject>>();
  for (const key of Object.keys(attributes)) {
    const place = placeOf(key);
    if (!place || place.name === '__proto__') continue;
    const items = lists.get(place.list) ?? {};
    const item = items[place.index] ?? {};
    item[place.name] = attributes[key];
    items[place.index] = item;
    lists.set(place.list, items);
  }
  // An object lists its numbered keys in ascending order.
  return new Map([...lists].map(([list, items]) => [list, Object.values(items)]));
}

/** Undefined where the exporter cut a definition short. */
function toolsOf(logged: Json | undefined): Json[] | undefined {
  const tools = listOf(logged)?.map((tool) => parsedText(tool) ?? tool);
  return tools?.every(isObject) ? tools : undefined;
}

function listOf(logged: Json | undefined): Json[] | undefined {
  const value = parsedText(logged) ?? logged;
  return Array.isArray(value) ? value : undefined;
}

/** Content that was a list of parts is logged as JSON text, and so is a user's text that happens to be JSON. */
function listOfParts(content: Json | undefined): Json[] | undefined {
  const parts = listOf(content);
  const { type, text, toolUse, toolResult } = asObject(parts?.[0]);
  return (text ?? toolUse ?? toolResult) || /^(tool_|image|thinking|document)/.test(asText(type)) ? parts : undefined;
}
