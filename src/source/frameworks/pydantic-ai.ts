import { decoratorsOf } from '../syntax/shapes';
import { agentRequest } from './agent';
import type { Framework } from './framework';
import { callTo } from './imports';
import { argumentsOf, optionOf, optionsOfCall } from './options';

const HOOK = /^@\w+\.(system_prompt|instructions)\b/;

export const pydanticAi: Framework = {
  hint: /pydantic_ai|@\w+\.(system_prompt|instructions)/,
  calls: /^Agent$/,
  requestAt(node) {
    const call = callTo(node, /^pydantic_ai(\.agent)?\.Agent$/);
    if (!call) return undefined;
    const options = optionsOfCall(call, -1);
    const model = optionOf(options, 'model') ?? call.args[0];
    const hooks = node.file.root.all('function').filter((fn) => decoratorsOf(fn).some((text) => HOOK.test(text)));
    return {
      ...agentRequest(call, options, model),
      prompts: [...argumentsOf(call), ...hooks],
      helperSetup: () =>
        model
          ? {
              hook: { kind: 'value', node: model },
              trailing: {
                anywhere: 'WithReminders',
                // These settings put their marker on the last block, which would be the reminder.
                marked: /anthropic_cache(_messages)?\b/.test(node.file.text) ? undefined : 'WithReminders',
              },
            }
          : 'This agent gets its model with each run.',
    };
  },
  promptAt: (node) =>
    node.kind === 'function' && decoratorsOf(node).some((text) => HOOK.test(text)) ? node : undefined,
};
