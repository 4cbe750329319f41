import { asArray, asString, at, isObject, type Json, type JsonObject } from '../base/json';
import { memoised } from '../base/memoise';
import type { Api } from '../model/evidence';
import type { Exchange } from '../model/exchange';

/** The shape of a body. Several are variants of one API. */
export type WireFormat = Api | 'gemini-interactions' | 'dashscope' | 'ollama';

const ENDPOINTS: [RegExp, WireFormat | null][] = [
  [
    /count[_-]?tokens|\/input_tokens$|\/cachedContents|\/embeddings$|embedContents?$|\/batches|\/moderations$|\/api\/embed$/i,
    null,
  ],
  // Engines take a whole chat request at these, and only render it.
  [/\/(apply-template|tokenize|render)$/, null],
  [/\/messages$/, 'anthropic'],
  [/\/chat\/completions$/, 'openai-chat'],
  [/\/responses(\/compact)?$/, 'openai-responses'],
  [/generateContent$/i, 'gemini'],
  [/\/converse(-stream)?$/, 'converse'],
  [/\/interactions$/, 'gemini-interactions'],
  [/\/aigc\/.*\/generation$/, 'dashscope'],
  [/\/api\/(chat|generate)$/, 'ollama'],
];

const HISTORY: Record<WireFormat, string[]> = {
  anthropic: ['messages'],
  'openai-chat': ['messages'],
  'openai-responses': ['input', 'instructions', 'prompt', 'previous_response_id'],
  gemini: ['contents', 'request'],
  'gemini-interactions': ['input'],
  dashscope: ['input'],
  ollama: ['messages', 'prompt'],
  converse: ['messages'],
};

const formatOfUrl = memoised((url) => {
  const path = url.replace(/[?#].*/s, '').replace(/\/$/, '');
  return ENDPOINTS.find(([pattern]) => pattern.test(path))?.[1];
});

/** The wire format of an exchange, or null for a call that is no turn, such as counting tokens. */
export function wireFormatOf(exchange: Exchange): WireFormat | null {
  const { request, missing } = exchange;
  if (asksOllamaForNoReply(exchange)) return null;
  const named = formatOfUrl(exchange.url ?? '');
  const api = named === undefined ? formatOfBody(exchange) : named;
  return api && (missing?.includes('messages') || HISTORY[api].some((key) => request[key] !== undefined)) ? api : null;
}

/** Such a request has Ollama render the prompt, or load or unload the model. */
function asksOllamaForNoReply({ request, response }: Exchange): boolean {
  return request._debug_render_only === true || response?.done_reason === 'load' || response?.done_reason === 'unload';
}

/** Bedrock, Vertex and Gemini name the model in the URL. */
export function modelOf({ request, url, response }: Exchange): string | null {
  const named = asString(request.model ?? request.modelId) ?? modelInUrl(url ?? '');
  if (named === undefined) return servedModel(response);
  return named.startsWith('models/') ? named.slice('models/'.length) : named;
}

function modelInUrl(url: string): string | undefined {
  const found = /\/model\/([^/]+)\/|\/models\/([^/:?]+)/.exec(url);
  return (found?.[1] ?? found?.[2])?.replace(/%3A/gi, ':');
}

export function servedModel(response: JsonObject | undefined): string | null {
  return asString(response?.model ?? response?.modelVersion ?? response?.model_version) ?? null;
}

function formatOfBody(exchange: Exchange): WireFormat {
  const { request } = exchange;
  if (request.contents !== undefined || at(request, 'request', 'contents') !== undefined) return 'gemini';
  if (at(request, 'input', 'messages')) return 'dashscope';
  const isGemini = request.system_instruction ?? request.previous_interaction_id ?? request.generation_config;
  if (request.input !== undefined && (isGemini || /^gemini/.test(asString(request.model) ?? ''))) {
    return 'gemini-interactions';
  }
  if (request.options ?? request.keep_alive ?? exchange.response?.prompt_eval_count) return 'ollama';
  if (request.messages === undefined && !exchange.missing) return 'openai-responses';
  const messages = asArray(request.messages);
  const parts = asArray(at(messages[0], 'content'));
  if (request.toolConfig || request.inferenceConfig || parts.some(isUntyped)) return 'converse';
  if (request.system !== undefined || request.anthropic_version || request.thread) return 'anthropic';
  const tools = asArray(request.tools);
  if (tools.some((tool) => at(tool, 'input_schema'))) return 'anthropic';
  if (tools.some((tool) => at(tool, 'function')) || isChatSystem(messages[0]) || messages.some(isChatToolUse)) {
    return 'openai-chat';
  }
  const isAnthropic = /claude/i.test(modelOf(exchange) ?? '') || messages.some(isAnthropicToolUse);
  return isAnthropic ? 'anthropic' : 'openai-chat';
}

function isUntyped(part: Json): boolean {
  return isObject(part) && part.type === undefined;
}

function isChatSystem(message: Json | undefined): boolean {
  return at(message, 'role') === 'system' || at(message, 'role') === 'developer';
}

function isChatToolUse(message: Json): boolean {
  return at(message, 'role') === 'tool';
}

function isAnthropicToolUse(message: Json): boolean {
  return asArray(at(message, 'content')).some((part) => at(part, 'type') === 'tool_use');
}
