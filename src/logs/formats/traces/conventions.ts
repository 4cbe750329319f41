// What each convention for spans holds of a request.
import { asArray, asObject, asString, asText, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { bodyOf, isPrompt, parsedText } from '../../decoding/fields';
import type { SharingParser } from '../../json/sharing';
import { type Pieces, piecesOf, rebuild } from '../../rebuild/request';
import type { Span } from './spans';

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;

export function isModelCall({ attributes }: Span): boolean {
  const kind = attributes['openinference.span.kind'] ?? attributes['langfuse.observation.type'];
  if (kind) return /^(llm|generation)$/i.test(asText(kind));
  if (attributes['ai.operationId']) return /\.do(Generate|Stream)$/.test(asText(attributes['ai.operationId']));
  const operation = attributes['gen_ai.operation.name'] ?? attributes['llm.request.type'];
  if (operation) return /chat|completion|generate_content|^responses?$/i.test(asText(operation));
  return attributes['gen_ai.request.model'] !== undefined;
}

export function requestIn(
  span: Span,
  parser: SharingParser,
): Pick<Exchange, 'url' | 'request' | 'missing' | 'lacksMarkers'> {
  const { attributes } = span;
  const model = first(
    attributes,
    'gen_ai.request.model',
    'llm.request.model_name',
    'llm.model_name',
    'ai.model.id',
    'langfuse.observation.model.name',
    'gen_ai.response.model',
  );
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
    numbered(span) ??
    inEvents(span) ??
    piecesOf(attributes['langfuse.observation.input']);
  const rebuilt = rebuild({ model, provider, host, ...pieces }, parser);
  // The AI SDK keeps the markers on messages, but not one on the call as a whole.
  const hasMarkers = /cacheControl|cachePoint/.test(asText(attributes['ai.prompt.messages']));
  return hasMarkers ? { ...rebuilt, lacksMarkers: undefined } : rebuilt;
}

export function first(attributes: JsonObject, ...names: string[]): Json | undefined {
  return names.map((name) => attributes[name]).find((value) => value !== undefined && value !== null);
}

function aiSdk({ attributes }: Span): Pieces | undefined {
  const messages = attributes['ai.prompt.messages'];
  if (messages === undefined) return undefined;
  return { messages, tools: toolsOf(attributes['ai.prompt.tools'] ?? []) };
}

/** Tool definitions are a choice of their own here, so their absence shows nothing. */
function genAi({ attributes, events }: Span): Pieces | undefined {
  const details = events.find((event) => event.attributes['gen_ai.input.messages'])?.attributes;
  const all = { ...attributes, ...details };
  if (all['gen_ai.input.messages'] === undefined) return undefined;
  const system = all['gen_ai.system_instructions'];
  const isCut = /^\[\s*\{/.test(asString(system) ?? '') && !listOf(system);
  return {
    system: isCut ? undefined : (listOf(system) ?? system),
    messages: isCut ? undefined : all['gen_ai.input.messages'],
    tools: toolsOf(all['gen_ai.tool.definitions']) ?? numberedTools(all),
  };
}

/** OpenLLMetry and OpenInference spread a list over attributes such as `gen_ai.prompt.0.role`. */
function numbered({ attributes, isPartial }: Span): Pieces | undefined {
  const openLlmetry: JsonObject[] = numberedList(attributes, 'gen_ai.prompt.').map((message) => ({
    ...message,
    content: listOfParts(message.content) ?? message.content,
    tool_calls: numberedList(message, 'tool_calls.'),
  }));
  const openInference: JsonObject[] = numberedList(attributes, 'llm.input_messages.').map((message) => ({
    role: message['message.role'],
    tool_call_id: message['message.tool_call_id'],
    content:
      message['message.content'] ??
      numberedList(message, 'message.contents.').flatMap<Json>(
        (part) => part['message_content.text'] ?? (part['tool_call.id'] ? [] : part),
      ),
    tool_calls: numberedList(message, 'message.tool_calls.').map((call) => ({
      id: call['tool_call.id'],
      name: call['tool_call.function.name'],
      arguments: call['tool_call.function.arguments'],
    })),
  }));
  const messages = openLlmetry.length > 0 ? openLlmetry : openInference;
  if (messages.length === 0) return undefined;
  if (isPartial) return {};
  const params = parsedText(attributes['llm.invocation_parameters']);
  const tools = numberedTools(attributes) ?? asArray(at(params, 'tools'));
  return { messages, tools, params, system: messages[0]?.role === 'system' ? undefined : at(params, 'system') };
}

/** The first GenAI conventions gave each message an event, or the whole prompt one. */
function inEvents({ attributes, events, isPartial }: Span): Pieces | undefined {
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

function numberedTools(attributes: JsonObject): Json[] | undefined {
  const schemas = numberedList(attributes, 'llm.tools.').flatMap<Json>((tool) => tool['tool.json_schema'] ?? []);
  const tools = [...numberedList(attributes, 'llm.request.functions.'), ...schemas];
  return tools.length > 0 ? toolsOf(tools) : undefined;
}

/** The attributes `PREFIX0.a`, `PREFIX1.a` as a list of objects. */
function numberedList(attributes: JsonObject, prefix: string): JsonObject[] {
  const items = new Map<number, JsonObject>();
  for (const key in attributes) {
    const [, index, name] = (key.startsWith(prefix) && /^(\d+)\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (index && name) items.set(Number(index), { ...items.get(Number(index)), [name]: attributes[key] });
  }
  return [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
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
