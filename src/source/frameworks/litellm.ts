// LiteLLM and any-llm, which take one provider's request body for every provider.
import type { Api } from '../../core/model/evidence';
import type { Framework } from './framework';
import { calledName, callTo } from './imports';
import { wireRequest } from './wire';

const APIS: Record<string, Api> = { completion: 'openai-chat', responses: 'openai-responses', messages: 'anthropic' };

export const litellm: Framework = {
  hint: /\b(litellm|any_llm)\b/,
  calls: /^a?(completion|responses|messages)$/,
  requestAt(node) {
    const call = callTo(node, /^(litellm|any_llm)\./);
    const api = call && APIS[calledName(call).replace(/^a/, '')];
    if (!call || !api) return undefined;
    const request = wireRequest(call, api);
    if (call.args.some(({ kind }) => kind !== 'spread') && !request.messages) {
      return { ...request, messages: call.args[1], helperSetup: () => 'Pass the messages by name, as `messages=`.' };
    }
    const setup = request.helperSetup?.();
    if (!request.options.has('cache_control_injection_points') || typeof setup !== 'object') return request;
    // LiteLLM would put its breakpoint on a trailing reminder.
    return { ...request, helperSetup: () => ({ ...setup, trailing: undefined }) };
  },
};
