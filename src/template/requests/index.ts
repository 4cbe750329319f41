import { asObject, type JsonObject } from '../../core/base/json';
import type { Api } from '../../core/model/evidence';
import { wholeRequest } from '../../core/model/exchange';
import type { Turn } from '../../core/turns/turn';
import { fromAnthropic } from './anthropic';
import type { Chat, ChatContents } from './chat';
import { fromOpenaiChat } from './openai-chat';
import { fromOpenaiResponses } from './openai-responses';

const READERS: Partial<Record<Api, (request: JsonObject, response: JsonObject) => ChatContents>> = {
  'openai-chat': fromOpenaiChat,
  'openai-responses': fromOpenaiResponses,
  anthropic: fromAnthropic,
};

/** Undefined where the log lacks part of the request, or no engine has its API. */
export function chatOf({ call, prompt }: Turn): Chat | undefined {
  const { exchange } = call;
  const request = wholeRequest(exchange);
  if (prompt.missing.length || request.previous_response_id) return undefined;
  const conversation = READERS[call.api]?.(request, exchange.response ?? {});
  if (!conversation?.messages.length) return undefined;
  return { ...conversation, variables: variablesOf(request), time: exchange.time ?? 0 };
}

function variablesOf({ chat_template_kwargs, reasoning_effort, think }: JsonObject): JsonObject {
  const variables: JsonObject = {};
  if (think === false || reasoning_effort === 'none') variables.enable_thinking = false;
  else if (typeof reasoning_effort === 'string') variables.reasoning_effort = reasoning_effort;
  return { ...variables, ...asObject(chat_template_kwargs) };
}
