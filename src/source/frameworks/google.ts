// The Google Gen AI SDK: single requests, and chats that keep their own history.
import { firstForward } from '../flow/forward';
import { callOf, callOn } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import type { Framework, ModelRequest } from './framework';
import { argumentsOf, optionOf, optionsOfCall } from './options';
import { sdkRequest } from './wire';

export const google: Framework = {
  hint: /generate_?content|\b(chats|interactions)\s*\.\s*create/i,
  calls: /^(generate_?[cC]ontent(_?[sS]tream)?|create)$/,
  requestAt(node) {
    const interaction = interactionAt(node);
    if (interaction) return interaction;
    const request = sdkRequest(node, [[/\bgenerate_?[cC]ontent(_?[sS]tream)?$/, 'gemini']]) ?? chatAt(node);
    if (!request || request.isAgent || /\bmodels\s*\??\.\s*\w+$/.test(node.children[0]?.text ?? '')) return request;
    return { ...request, helperSetup: () => 'The older Gemini SDK fixes the system prompt when it makes the model.' };
  },
};

function interactionAt(node: Node): ModelRequest | undefined {
  const request = sdkRequest(node, [[/\binteractions\.create$/, 'gemini']]);
  const call = callOf(node);
  if (!request || !call) return undefined;
  const hook = { kind: 'options', call, position: 0 } as const;
  const name = 'withInteractionReminders';
  // The server stores all input of a continued interaction, reminders included.
  const placement = optionOf(request, 'previousInteractionId') ? { stored: name } : { trailing: { anywhere: name } };
  return { ...request, helperSetup: () => ({ hook, ...placement, movesToolText: true }) };
}

function chatAt(node: Node): ModelRequest | undefined {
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
    helperSetup: () => 'The chat fixes its system prompt when it is made.',
  };
}
