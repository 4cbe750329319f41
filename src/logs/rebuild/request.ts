// Builds a request body from a log that holds its pieces, in the shape of the API that it most likely went to.
import { asArray, asObject, asString, asText, at, type Json, type JsonObject, without } from '../../core/base/json';
import type { Exchange, PromptLayer } from '../../core/model/exchange';
import { parsedText } from '../decoding/fields';
import { remembered } from '../json/remembered';
import type { SharingParser } from '../json/sharing';
import { markerOf, type RebuiltMessage, messageOf, type MessagePart, partsOf } from './messages';

export interface Pieces {
  model?: Json;
  /** The tracer's name for whom the request went to. */
  provider?: Json;
  /** The address of the API, or its host. */
  host?: Json;
  system?: Json;
  /** A list, or JSON text of one. Undefined where the log does not hold them whole. */
  messages?: Json;
  /** Undefined where the log does not show whether there were any. */
  tools?: Json[];
  /** Other arguments of the call, under an API's names. */
  params?: Json;
  /** The log keeps the markers on messages. Where it shows none, one may have been on the call as a whole. */
  keepsMarkers?: boolean;
}

type Share = <T extends Json>(value: T) => T;

type Rebuilt = Pick<Exchange, 'url' | 'request' | 'missing' | 'lacksMarkers'>;

/** The parameters that bear on caching. The rest of a framework's arguments never reach the provider. */
const PARAMS = ['cache_control', 'tool_choice', 'thinking', 'reasoning_effort', 'response_format', 'prompt_cache_key'];

const readMessage = remembered(messageOf);
const readSystem = remembered((system: Json): RebuiltMessage => ({ role: 'system', parts: partsOf(system) }));
const asChatTools = remembered((tools: Json[]) => tools.map((tool) => toolOf(tool, false)));
const asAnthropicTools = remembered((tools: Json[]) => tools.map((tool) => toolOf(tool, true)));
const asChat = remembered(chatMessages);
const asAnthropic = remembered(({ role, parts }: RebuiltMessage) => ({
  role: role === 'tool' ? 'user' : role,
  content: parts.map(anthropicBlock),
}));

export function rebuild(pieces: Pieces, parser: SharingParser): Rebuilt {
  const { model, provider, tools, params } = pieces;
  // What is repeated becomes the same object as before, and so is converted and stored once.
  const share: Share = (value) => parser.share(value);
  const system = share([pieces.system ?? []].flat());
  const logged =
    typeof pieces.messages === 'string'
      ? parser.parseBody(`{"messages":${pieces.messages}}`)?.messages
      : pieces.messages;
  const messages = Array.isArray(logged) ? logged.map(share) : undefined;
  const isAnthropic =
    /anthropic/i.test(asText(provider)) ||
    (/claude/i.test(asText(model)) && !/openai|router|copilot/i.test(asText(provider)));
  const all = [readSystem(system), ...(messages ?? []).map(readMessage)].filter(({ parts }) => parts.length > 0);
  const body = {
    model,
    ...Object.fromEntries(PARAMS.filter((name) => at(params, name)).map((name) => [name, at(params, name)])),
    tools: tools && (isAnthropic ? asAnthropicTools : asChatTools)(share(tools)),
    ...(isAnthropic ? anthropicLayers(all, share) : { messages: all.flatMap(asChat) }),
  };
  const missing: PromptLayer[] = tools ? [] : ['tools'];
  if (!messages) missing.push(...(pieces.system ? [] : ['system' as const]), 'messages');
  return {
    url: originOf(pieces.host) + (isAnthropic ? '/v1/messages' : '/v1/chat/completions'),
    request: body,
    missing: missing.length > 0 ? missing : undefined,
    lacksMarkers: pieces.keepsMarkers && all.some(({ parts }) => parts.some(({ marker }) => marker)) ? undefined : true,
  };
}

/** The pieces of a tracer's `input`, which is a text, a list of messages, or the arguments of the call. */
export function piecesOf(logged: Json | undefined): Pick<Pieces, 'system' | 'messages' | 'tools' | 'params'> {
  const input = parsedText(logged) ?? logged;
  // Text that opens as JSON and does not parse was cut short.
  if (typeof input === 'string') return /^\s*[[{]|^$/.test(input) ? {} : { messages: [input] };
  const { messages, contents, input: items, prompt, prompts, system, instructions, tools } = asObject(input);
  const history = Array.isArray(input) ? input : (messages ?? contents ?? items ?? prompt ?? prompts);
  const entries = Array.isArray(history) && !history.some(Array.isArray) ? history : [history ?? []].flat(2);
  // Langfuse's LangChain handler lists each tool's definition as a message.
  const isDefinition = (entry: Json): boolean =>
    at(entry, 'role') === 'tool' && Boolean(at(entry, 'content', 'function') ?? at(entry, 'content', 'input_schema'));
  const defined = entries.filter(isDefinition).map((entry) => asObject(at(entry, 'content')));
  const definedTools = defined.length > 0 ? defined : undefined;
  return {
    system: system ?? instructions ?? at(input, 'config', 'system_instruction'),
    messages: entries.length > 0 ? entries.filter((entry) => !isDefinition(entry)) : undefined,
    tools: Array.isArray(tools) ? tools : definedTools,
    params: input,
  };
}

/** What is known of a call whose prompt the log does not hold. */
export function withoutPrompt(model: Json | undefined, url: string): Rebuilt {
  return { url, request: { model }, missing: ['tools', 'system', 'messages'] };
}

function originOf(host: Json | undefined): string {
  const text = asString(host) ?? '';
  const url = text.includes('://') ? text : `https://${text}`;
  return URL.canParse(url) ? new URL(url).origin : '';
}

function toolOf(logged: Json, isAnthropic: boolean): JsonObject {
  const tool = asObject(parsedText(logged) ?? logged);
  const { name, description, parameters, input_schema: ownSchema, inputSchema } = asObject(tool.function ?? tool);
  const schema = parameters ?? ownSchema ?? inputSchema;
  const marker = { cache_control: markerOf(tool) };
  if (!name || (isAnthropic && ownSchema)) return { ...without(tool, 'providerOptions'), ...marker };
  const parsed = parsedText(schema) ?? schema;
  return isAnthropic
    ? { name, description, input_schema: parsed, ...marker }
    : { type: 'function', function: { name, description, parameters: parsed }, ...marker };
}

function anthropicLayers(all: RebuiltMessage[], share: Share): JsonObject {
  const opening = all.findIndex(({ role }) => role !== 'system');
  const start = opening < 0 ? all.length : opening;
  const messages: { role: string; content: Json[] }[] = [];
  all.slice(start).forEach((message, i) => {
    const next = asAnthropic(message);
    // Tool results, and what the user says after them, are sent as one message.
    const results = all[start + i - 1]?.role === 'tool' && message.role !== 'assistant' ? messages.pop() : undefined;
    messages.push(results ? share({ role: 'user', content: [...results.content, ...next.content] }) : next);
  });
  return { system: all.slice(0, start).flatMap((message) => asAnthropic(message).content), messages };
}

function anthropicBlock(part: MessagePart): JsonObject {
  const marker = { cache_control: part.marker };
  switch (part.kind) {
    case 'text':
      return { type: 'text', text: part.text, ...marker };
    case 'call':
      return { type: 'tool_use', id: part.id, name: part.name, input: part.input, ...marker };
    case 'result':
      return { type: 'tool_result', tool_use_id: part.id, content: resultOf(part.output), ...marker };
    case 'other':
      return { ...part.value, ...marker };
  }
}

function chatMessages({ role, parts }: RebuiltMessage): JsonObject[] {
  const results: JsonObject[] = [];
  const calls: JsonObject[] = [];
  const content: JsonObject[] = [];
  for (const part of parts) {
    const marker = { cache_control: part.marker };
    if (part.kind === 'result') {
      results.push({ role: 'tool', tool_call_id: part.id, content: resultOf(part.output), ...marker });
    } else if (part.kind === 'call') {
      calls.push({
        id: part.id,
        type: 'function',
        function: { name: part.name, arguments: asText(part.input) },
        ...marker,
      });
    } else content.push(anthropicBlock(part));
  }
  if (content.length + calls.length === 0) return results;
  const text = content.length === 1 && !content[0]?.cache_control ? content[0]?.text : undefined;
  return [...results, { role, content: text ?? content, tool_calls: calls.length > 0 ? calls : undefined }];
}

function resultOf(output: Json | undefined): Json {
  return at(asArray(output)[0], 'type') ? asArray(output) : asText(output);
}
