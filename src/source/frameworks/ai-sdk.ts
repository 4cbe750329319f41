// The Vercel AI SDK.
import { isText } from '../flow/values';
import { workspaceOf } from '../semantic/workspace';
import type { Node } from '../syntax/tree';
import { agentRequest } from './agent';
import type { Framework, Lifting } from './framework';
import { callTo, isMentioned, unlifted } from './imports';
import { optionOf, optionsOfCall } from './options';

const SENDS = /^(ai\.)?(generate|stream)(Text|Object)$/;
const AGENT = /^ai\.(ToolLoopAgent|Experimental_Agent)$/;
/** What turns a reply into a stream for `useChat`, metadata included. */
const TO_BROWSER = ['toUIMessageStream', 'toUIMessageStreamResponse', 'pipeUIMessageStreamToResponse'];
/** These also take the browser's messages back. */
const AGENT_ROUTES = ['createAgentUIStream', 'createAgentUIStreamResponse', 'pipeAgentUIStreamToResponse'];

export const MODEL_LIFTING = {
  stored: 'withModelReminders',
  trailing: 'withTrailingModelReminders',
  trailingAfterMark: { marked: 'withTrailingClaudeModelReminders', messages: 'withTrailingMarkedModelReminders' },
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
      lifting(): Lifting | string {
        if (!model) return 'The model of this call is chosen where Cacheblame cannot see it.';
        if (isMentioned(node, 'toDataStreamResponse', 'pipeDataStreamToResponse'))
          return 'The lifting code needs AI SDK 5 or later.';
        const first = isText(unlifted(model)) ? 'modelFor' : undefined;
        return { ...MODEL_LIFTING, hook: { kind: 'value', node: model, first }, storage: storageNear(node) };
      },
    };
  },
  rewritesHistory: ({ name, node }) => name === 'pruneMessages' && node.text.includes('before-last-'),
};

/** A reply's metadata is kept by whatever keeps the SDK's own messages, and not by rows of text. */
function storageNear(node: Node): Lifting['storage'] {
  if (isMentioned(node, ...AGENT_ROUTES)) return 'browser';
  if (isMentioned(node, ...TO_BROWSER)) return isMentioned(node, 'convertToModelMessages') ? 'browser' : 'none';
  const workspace = workspaceOf(node.file);
  const files = [...workspace.filesWith('responseMessages'), ...workspace.filesWith('response')];
  return files.some(({ text, isTest }) => !isTest && /\bresponse\)?(\.m|M)essages\b/.test(text)) ? 'framework' : 'none';
}
