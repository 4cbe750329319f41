import type { Call } from '../syntax/tree';
import type { Request } from './framework';
import { argumentsOf, optionOf, type Options } from './options';

/** What a call that makes an agent says of the requests that the framework sends for it. */
export function agentRequest(call: Call, options: Options, model = optionOf(options, 'model')): Request {
  const endpoint = model ? [model] : [];
  const unseen = { api: undefined, messages: undefined };
  return { node: call.node, ...unseen, ...options, prompts: argumentsOf(call), endpoint, isAgent: true };
}
