import type { CallNode } from '../syntax/tree';
import type { ModelRequest } from './framework';
import { argumentsOf, optionOf, type Options } from './options';

/** What a call that makes an agent says of the requests that the framework sends for it. */
export function agentRequest(call: CallNode, options: Options, model = optionOf(options, 'model')): ModelRequest {
  const endpoint = model ? [model] : [];
  const unseen = { api: undefined, messages: undefined };
  return { node: call.node, ...unseen, ...options, prompts: argumentsOf(call), endpoint, isAgent: true };
}
