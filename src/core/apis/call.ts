import { asObject, asString, isObject } from '../base/json';
import { memoisedLast } from '../base/memoise';
import type { Block } from '../model/block';
import type { Api } from '../model/evidence';
import type { Exchange } from '../model/exchange';
import type { Rendering } from '../model/rendering';
import type { Adapter, Sent } from './adapter';
import { anthropic } from './anthropic';
import { errorOf, readBilling, type Billing } from './billing';
import type { BlockStore } from './block-store';
import { converse } from './converse';
import { dashscope } from './dashscope';
import { modelOf, servedModel, wireFormatOf, type WireFormat } from './endpoint';
import { engineOf, type Engine } from './engine';
import { gemini } from './gemini';
import { geminiInteractions } from './gemini-interactions';
import { ollama } from './ollama';
import { openaiChat } from './openai-chat';
import { openaiResponses } from './openai-responses';
import { isPartial } from './partial-bill';
import { routeOf, type Route } from './route';

const FORMATS: Record<WireFormat, [Api, Adapter]> = {
  anthropic: ['anthropic', anthropic],
  'openai-chat': ['openai-chat', openaiChat],
  'openai-responses': ['openai-responses', openaiResponses],
  gemini: ['gemini', gemini],
  'gemini-interactions': ['gemini', geminiInteractions],
  converse: ['converse', converse],
  dashscope: ['openai-chat', dashscope],
  ollama: ['openai-chat', ollama],
};

/** An exchange in the terms of the analysis, before it is related to any other. */
export interface Call extends Billing {
  exchange: Exchange;
  api: Api;
  model: string | null;
  served: string | null;
  route: Route;
  engine: Engine | null;
  sent: Sent;
  /** Read when it is first asked for, which for most turns is never. */
  reply: () => Block[];
  responseId?: string;
  failed: boolean;
  /** The log's usage counts only the uncached tokens, and is left out. */
  isPartlyBilled: boolean;
  /** The provider's words, where it refused the request. */
  error: string | null;
  /** What the client's headers say. Only hints: history decides. */
  hints: { session?: string; thread?: string; subagent: boolean };
  /** What the model's chat template makes of it, where the user has given one. */
  rendering?: Rendering;
}

const NO_HINTS = hintsOf({});
const lastHints = memoisedLast(hintsOf);

/** Null for an exchange that is no turn. */
export function readCall(exchange: Exchange, store: BlockStore): Call | null {
  const format = wireFormatOf(exchange);
  if (!format) return null;
  const [api, adapter] = FORMATS[format];
  const logged = asObject(exchange.response);
  // Code Assist wraps its response as it does the request.
  const response = isObject(logged.response) ? logged.response : logged;
  const model = modelOf(exchange);
  const route = routeOf(exchange, model);
  const sent = adapter.request(exchange, store);
  const stated = readBilling(response, route);
  const isPartlyBilled = stated.usage !== null && isPartial(stated.usage, sent);
  const billing = isPartlyBilled ? { ...stated, usage: null, firstPass: null } : stated;
  sent.params = store.params(api, sent.params);
  let reply: Block[] | undefined;
  const failed = (exchange.status ?? 200) >= 400 || (Boolean(response.error) && !billing.usage);
  return {
    exchange,
    api,
    model,
    served: servedModel(response),
    route,
    engine: engineOf(response, route, model),
    sent: exchange.lacksMarkers ? withAssumedMarker(sent, billing) : sent,
    reply: () => (reply ??= adapter.reply(response, store)),
    responseId: asString(response.id ?? response.responseId),
    failed,
    error: failed ? errorOf(response) : null,
    hints: exchange.headers ? lastHints(exchange.headers) : NO_HINTS,
    isPartlyBilled,
    usage: billing.usage,
    firstPass: billing.firstPass,
    charge: billing.charge ?? exchange.costUsd ?? null,
    diagnosis: billing.diagnosis,
    // A copy that adds a field gets a hidden class of its own, which slows down all that reads calls.
    rendering: undefined,
  };
}

/** A rendering goes too: it was held against the bill, and a replay sends other prompts. */
export function withoutBill(call: Call): Call {
  return { ...call, usage: null, firstPass: null, charge: null, diagnosis: null, rendering: undefined };
}

/** Where the log drops markers, the prompt is taken to be marked at its end, with the lifetime that was billed. */
function withAssumedMarker(sent: Sent, { usage }: Billing): Sent {
  const automatic = sent.caching.automatic ?? { ttl: usage?.writtenLong ? 3600 : undefined };
  return { ...sent, caching: { ...sent.caching, automatic } };
}

function hintsOf(headers: Record<string, string>): Call['hints'] {
  const agent = headers['x-claude-code-agent-id'];
  const owner = headers['x-codex-parent-thread-id'] ?? headers['x-parent-session-id'];
  const own = headers['thread-id'] ?? headers['x-session-id'];
  const shared = headers['x-claude-code-session-id'] ?? headers['session-id'] ?? headers.session_id;
  // A Codex subagent keeps the session's id and has a thread id of its own.
  const hasOwnThread = Boolean(headers['thread-id'] && headers['session-id'] && own !== shared);
  return {
    session: shared ?? owner ?? own,
    thread: agent ?? own ?? shared,
    subagent: Boolean(agent ?? owner) || hasOwnThread,
  };
}
