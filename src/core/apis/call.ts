import type { Api } from '../evidence';
import type { Exchange } from '../exchange';
import { asObject, asString } from '../json';
import type { Block } from '../prompt';
import type { Adapter, Sent } from './adapter';
import { anthropic } from './anthropic';
import { readBilling, type Billing } from './billing';
import type { BlockStore } from './block-store';
import { converse } from './converse';
import { apiOf, modelOf, servedModel } from './endpoint';
import { gemini } from './gemini';
import { openaiChat } from './openai-chat';
import { openaiResponses } from './openai-responses';
import { routeOf, type Route } from './route';

const ADAPTERS: Record<Api, Adapter> = {
  anthropic,
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  gemini,
  converse,
};

/** An exchange in the terms of the analysis, before it is related to any other. */
export interface Call extends Billing {
  exchange: Exchange;
  api: Api;
  model: string | null;
  served: string | null;
  route: Route;
  sent: Sent;
  reply: Block[];
  responseId?: string;
  failed: boolean;
  /** What the client's headers say. Only hints: history decides. */
  hints: { session?: string; thread?: string; subagent: boolean };
}

/** Null for an exchange that is no turn. */
export function readCall(exchange: Exchange, store: BlockStore): Call | null {
  const api = apiOf(exchange);
  if (!api) return null;
  const response = asObject(exchange.response);
  const billing = readBilling(response);
  const model = modelOf(exchange);
  return {
    exchange,
    api,
    model,
    served: servedModel(response),
    route: routeOf(exchange, model),
    sent: ADAPTERS[api].request(exchange, store),
    reply: ADAPTERS[api].reply(response, store),
    responseId: asString(response.id ?? response.responseId),
    failed: (exchange.status ?? 200) >= 400 || (Boolean(response.error) && !billing.usage),
    hints: hintsOf(exchange.headers ?? {}),
    ...billing,
  };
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
