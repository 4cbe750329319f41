// The Vercel AI SDK.
import { isText } from '../flow/values';
import { agentRequest } from './agent';
import type { Framework, HelperSetup } from './framework';
import { callTo, isMentioned, withoutHelper } from './imports';
import { optionOf, optionsOfCall } from './options';

const SENDS = /^(ai\.)?(generate|stream)(Text|Object)$/;
const AGENT = /^ai\.(ToolLoopAgent|Experimental_Agent)$/;

export const MODEL_HELPER_SETUP = {
  trailing: {
    anywhere: 'withModelReminders',
    marked: 'withClaudeModelReminders',
    messages: 'withMarkedModelReminders',
  },
  inResult: 'withResultReminders',
  liftsTools: true,
};

export const aiSdk: Framework = {
  hint: /\b(generate|stream)(Text|Object)\b|ToolLoopAgent|Experimental_Agent|pruneMessages/,
  calls: /^((generate|stream)(Text|Object)|ToolLoopAgent|Experimental_Agent)$/,
  requestAt(node) {
    const agent = callTo(node, AGENT);
    const call = agent ?? callTo(node, SENDS);
    if (!call) return undefined;
    const options = optionsOfCall(call);
    const model = optionOf(options, 'model');
    return {
      ...agentRequest(call, options),
      messages: optionOf(options, 'messages'),
      isAgent: agent !== undefined,
      hasToolMap: true,
      marking: { kind: 'option', path: ['providerOptions', 'anthropic', 'cacheControl'] },
      allowedTools: (names) => `providerOptions: { openai: { allowedTools: { toolNames: ${names}, mode: 'auto' } } },`,
      helperSetup(): HelperSetup | string {
        if (!model) return 'The model of this call is chosen where Cacheblame cannot see it.';
        if (isMentioned(node, 'toDataStreamResponse', 'pipeDataStreamToResponse'))
          return 'The reminder helper needs AI SDK 5 or later.';
        const first = isText(withoutHelper(model)) ? 'modelFor' : undefined;
        const hasOwnList = !agent && !isMentioned(node, 'convertToModelMessages');
        return { ...MODEL_HELPER_SETUP, hook: { kind: 'value', node: model, first }, hasOwnList };
      },
    };
  },
  rewritesHistory: ({ name, node }) => name === 'pruneMessages' && node.text.includes('before-last-'),
};
