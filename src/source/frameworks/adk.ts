// Google's Agent Development Kit.
import { callOf } from '../syntax/shapes';
import type { Framework } from './framework';
import { calledName, callTo } from './imports';
import { argumentsOf, optionOf, optionsOfCall } from './options';

export const adk: Framework = {
  hint: /google[./]adk|Agent\([^]{0,400}\binstruction\b/,
  calls: /^(Llm)?Agent$/,
  requestAt(node) {
    const call = callTo(node, /^@?google[./]adk\b.*\.(Llm)?Agent$/);
    if (!call) return undefined;
    const options = optionsOfCall(call);
    const model = optionOf(options, 'model');
    return {
      node,
      api: undefined,
      ...options,
      messages: undefined,
      prompts: argumentsOf(call),
      endpoint: model ? [model] : [],
      isAgent: true,
      lifting: () => ({
        hook: { kind: 'list', call, option: 'beforeModelCallback' },
        stored: 'storeAgentReminders',
        // Reminders are kept by the position of their turn, which these shift.
        storage: optionOf(options, 'includeContents', 'contextCompactors') ? 'none' : 'framework',
        trailing: 'trailAgentReminders',
        liftsTools: true,
      }),
    };
  },
  promptAt(node) {
    const call = callOf(node);
    if (call && /^append_?[iI]nstructions$/.test(call.name)) return call.args.at(-1);
    return call && calledName(call).endsWith('Agent') ? optionOf(optionsOfCall(call), 'instruction') : undefined;
  },
};
