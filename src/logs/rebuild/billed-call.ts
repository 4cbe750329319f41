// A call of which an agent's session keeps the model and the bill, and no request.
import { asText, type Json } from '../../core/base/json';
import type { Exchange } from '../../core/model/exchange';
import { headersOf } from '../decoding/fields';
import { withoutPrompt } from './request';

interface Sender {
  /** As `core/causes/clients.ts` knows it. */
  userAgent: string;
  session: Json | undefined;
  provider: Json | undefined;
  model: Json | undefined;
}

export function billedCall({ userAgent, session, provider, model }: Sender): Omit<Exchange, 'source'> {
  return {
    headers: headersOf({ 'user-agent': userAgent, 'x-session-id': session }),
    ...withoutPrompt(model, pathOf(asText(provider), asText(model))),
  };
}

function pathOf(provider: string, model: string): string {
  if (provider.includes('bedrock')) return '/converse';
  if (provider.includes('anthropic') || model.startsWith('claude')) return '/v1/messages';
  if (/^(google|gemini|vertex)/.test(provider)) return ':generateContent';
  return /^openai(-native|-codex)?$/.test(provider) && model.startsWith('gpt')
    ? '/v1/responses'
    : '/v1/chat/completions';
}
