// The Google Gen AI SDK: single requests, and chats that keep their own history.
import { firstForward } from '../flow/forward';
import { callOf, callOn } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import type { Framework, Request } from './framework';
import { argumentsOf, optionsOfCall } from './options';
import { sdkRequest } from './wire';

export const google: Framework = {
  hint: /generate_?content|\bchats\s*\.\s*create/i,
  calls: /^(generate_?[cC]ontent(_?[sS]tream)?|create)$/,
  requestAt(node) {
    const request = sdkRequest(node, [[/\bgenerate_?[cC]ontent(_?[sS]tream)?$/, 'gemini']]) ?? chatAt(node);
    if (!request || request.isAgent || /\bmodels\s*\??\.\s*\w+$/.test(node.children[0]?.text ?? '')) return request;
    return { ...request, lifting: () => 'The older Gemini SDK fixes the system prompt when it makes the model.' };
  },
};

function chatAt(node: Node): Request | undefined {
  const call = callOf(node);
  if (!call || !/\bchats\s*\.\s*create$/.test(call.callee.text)) return undefined;
  const options = optionsOfCall(call);
  const model = options.options.get('model');
  if (!model) return undefined;
  const isSending = (chat: Node): boolean => /^send_?[mM]essage/.test(callOn(chat)?.name ?? '');
  const turns = firstForward(node, isSending).flatMap((chat) => callOn(chat) ?? []);
  return {
    node,
    api: 'gemini',
    ...options,
    messages: undefined,
    prompts: [call, ...turns].flatMap(argumentsOf),
    endpoint: [model],
    isAgent: true,
    lifting: () => ({
      hook: { kind: 'value', node },
      stored: 'withGeminiChatReminders',
      storage: 'framework',
      liftsTools: true,
    }),
  };
}
