// Google's Agent Development Kit.
import { callOf } from '../syntax/shapes';
import { agentRequest } from './agent';
import type { Framework } from './framework';
import { calledName, callTo } from './imports';
import { optionOf, optionsOfCall } from './options';

export const adk: Framework = {
  hint: /google[./]adk|Agent\([^]{0,400}\binstruction\b/,
  calls: /^(Llm)?Agent$/,
  requestAt(node) {
    const call = callTo(node, /^@?google[./]adk\b.*\.(Llm)?Agent$/);
    if (!call) return undefined;
    const options = optionsOfCall(call);
    return {
      ...agentRequest(call, options),
      helperSetup: () => ({
        hook: { kind: 'list', call, option: 'beforeModelCallback' },
        trailing: { anywhere: 'moveReminders' },
        movesToolText: true,
      }),
    };
  },
  promptAt(node) {
    const call = callOf(node);
    if (call && /^append_?[iI]nstructions$/.test(call.name)) return call.args.at(-1);
    if (!call || !calledName(call).endsWith('Agent')) return undefined;
    const options = optionsOfCall(call);
    // Beside a static instruction, ADK sends `instruction` as user content after it.
    return optionOf(options, 'staticInstruction') ? undefined : optionOf(options, 'instruction');
  },
};
