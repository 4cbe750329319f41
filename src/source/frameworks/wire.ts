// Requests whose options are the provider's own request body, whichever client sends them.
import type { Api } from '../../core/model/evidence';
import { isNothing } from '../flow/values';
import { callOf } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import type { Hook, HelperSetup, ModelRequest } from './framework';
import { argumentsOf, optionOf, optionsOfCall, type Options } from './options';

const TRAILING: Partial<Record<Api, HelperSetup['trailing']>> = {
  anthropic: { anywhere: 'withReminders', marked: 'withClaudeReminders' },
  'openai-chat': { anywhere: 'withReminders', marked: 'withClaudeReminders', messages: 'withMarkedReminders' },
  'openai-responses': { anywhere: 'withInputReminders', messages: 'withMarkedInputReminders' },
  gemini: { anywhere: 'withGeminiReminders' },
};
const LONGEST_CALLEE = 200;

/** The request of an SDK's method, told by the end of its path: a client is too often injected to be traced. */
export function sdkRequest(node: Node, methods: [RegExp, Api][]): ModelRequest | undefined {
  const call = callOf(node);
  const path = call?.callee.text.slice(-LONGEST_CALLEE).replace(/[\s?]/g, '') ?? '';
  const api = methods.find(([pattern]) => pattern.test(path))?.[1];
  const request = call && api && wireRequest(call, api);
  // Twilio's SMS client has a `messages.create` too, so there must be another sign of a model.
  return request && (request.options.has('model') || request.messages || request.hasUnseenOptions)
    ? request
    : undefined;
}

export function wireRequest(call: CallNode, api: Api): ModelRequest {
  const hook: Hook = { kind: 'options', call, position: 0 };
  const request = bodyRequest(call.node, api, optionsOfCall(call), hook);
  return { ...request, prompts: argumentsOf(call), endpoint: [...request.endpoint, call.receiver ?? call.callee] };
}

export function bodyRequest(node: Node, api: Api, options: Options, hook: Hook): ModelRequest {
  return {
    node,
    api,
    ...options,
    messages: optionOf(options, 'messages', 'input', 'contents'),
    prompts: [...options.options.values()],
    endpoint: ['model', 'modelId', 'apiBase', 'baseUrl'].flatMap((name) => optionOf(options, name) ?? []),
    marking: api === 'anthropic' ? { kind: 'option', path: ['cache_control'] } : undefined,
    helperSetup() {
      const held = optionOf(options, 'previousResponseId', 'conversation');
      if (api === 'openai-responses' && held && !isNothing(held)) {
        return { hook, stored: 'withInputReminders', movesToolText: true };
      }
      const trailing = TRAILING[api];
      if (!trailing) return 'The reminder helper does not know this API.';
      return { hook, hasOwnList: api !== 'gemini', trailing, movesToolText: true };
    },
  };
}

/** The wire format that some options have the shape of. */
export function apiOfShape(options: Options): Api | undefined {
  if (optionOf(options, 'contents')) return 'gemini';
  if (optionOf(options, 'messages')) return optionOf(options, 'system') ? 'anthropic' : 'openai-chat';
  return optionOf(options, 'input') && optionOf(options, 'instructions') ? 'openai-responses' : undefined;
}
