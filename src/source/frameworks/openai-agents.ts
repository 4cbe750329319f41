// The OpenAI Agents SDK.
import { sourcesOf } from '../flow/values';
import type { CallNode } from '../syntax/tree';
import { agentRequest } from './agent';
import type { Framework, HelperSetup } from './framework';
import { callsIn, callTo, importedName, isMentioned } from './imports';
import { optionOf, optionsOfCall } from './options';

const PACKAGE = String.raw`^(@openai/agents(-core)?|agents(\.run|\.agent)?)\.`;
const RUNS = new RegExp(`${PACKAGE}(Runner\\.)?run(_sync|_streamed)?$`);
const RUNNER = new RegExp(`${PACKAGE}Runner$`);
const AGENT = new RegExp(`${PACKAGE}Agent(\\.create)?$`);

export const openaiAgents: Framework = {
  hint: /@openai\/agents|\b(from|import) agents\b/,
  calls: /^run(_sync|_streamed)?$/,
  requestAt(node) {
    const call = callTo(node, RUNS) ?? runnerCall(callTo(node, /^$/));
    if (!call) return undefined;
    const options = optionsOfCall(call, 2);
    // A run may hand over to any agent.
    const agents = callsIn(node, 'Agent', AGENT);
    return {
      ...agentRequest(call, options),
      messages: optionOf(options, 'input') ?? call.args[1],
      prompts: agents.map((agent) => agent.node),
      endpoint: agents.flatMap((agent) => optionOf(optionsOfCall(agent), 'model') ?? []),
      helperSetup(): HelperSetup | string {
        if (isMentioned(node, 'callModelInputFilter', 'call_model_input_filter')) {
          return "The reminder helper would replace the run's own model input filter.";
        }
        const hook = { kind: 'options', call, position: 2 } as const;
        const isJavaScript = agents.some((agent) => importedName(agent).startsWith('@openai/'));
        if (!isJavaScript)
          return { hook, trailing: { anywhere: 'withRunReminders', messages: 'withMarkedRunReminders' } };
        // In JavaScript a session stores what the filter returns, so nothing can trail.
        if (optionOf(options, 'session')) return { hook, stored: 'keepRunReminders' };
        return { hook, trailing: { anywhere: 'withRunReminders' } };
      },
    };
  },
};

function runnerCall(call: CallNode | undefined): CallNode | undefined {
  return call?.receiver && sourcesOf(call.receiver).some((source) => callTo(source, RUNNER)) ? call : undefined;
}
