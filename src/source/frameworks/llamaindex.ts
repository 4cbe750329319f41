import { agentRequest } from './agent';
import type { Framework } from './framework';
import { callTo } from './imports';
import { optionOf, optionsOfCall } from './options';

const CONTEXT_ENGINE = /^llama_?index\b.*ContextChatEngine(\.from_defaults)?$/;

export const llamaindex: Framework = {
  hint: /llama_?index/,
  calls: /^(from_defaults|\w*ContextChatEngine)$/,
  requestAt(node) {
    const call = callTo(node, CONTEXT_ENGINE);
    if (!call) return undefined;
    const options = optionsOfCall(call);
    const retriever = optionOf(options, 'retriever') ?? call.args[0];
    return {
      ...agentRequest(call, options, optionOf(options, 'llm') ?? node),
      helperSetup: () =>
        `This engine puts what it retrieves at the start of the system prompt. Call \`${retriever?.text ?? 'retriever'}.retrieve\` yourself, and add the text to the input of a \`SimpleChatEngine\`.`,
    };
  },
  /** The engine writes what its retriever finds into the system prompt. */
  promptAt(node) {
    const call = callTo(node, CONTEXT_ENGINE);
    return call && (optionOf(optionsOfCall(call), 'retriever') ?? call.args[0]);
  },
};
