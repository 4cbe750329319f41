import { literalOf } from '../semantic/constants';
import { entryOf, valueAt } from '../syntax/shapes';
import { agentRequest } from './agent';
import { MODEL_HELPER_SETUP } from './ai-sdk';
import type { Framework } from './framework';
import { callTo } from './imports';
import { optionOf, optionsOfCall } from './options';

/** Off, infinite, or a thousand and more. */
const NO_LIMIT = /^(false|Infinity|Number\..*|\d[\d_]{3,})$/;

export const mastra: Framework = {
  hint: /@mastra\//,
  calls: /^Agent$/,
  requestAt(node) {
    const call = callTo(node, /^@mastra\/core(\/agent)?\.Agent$/);
    if (!call) return undefined;
    const options = optionsOfCall(call);
    const memory = optionOf(options, 'memory');
    return {
      ...agentRequest(call, options),
      messages: memory,
      hasToolMap: true,
      helperSetup() {
        const hook = { kind: 'list', call, option: 'inputProcessors', adapter: 'reminderProcessor' } as const;
        return { ...MODEL_HELPER_SETUP, hook };
      },
    };
  },
  /** Memory sends the last ten messages unless it is told otherwise. */
  windowAt({ node }) {
    const call = callTo(node, /^@mastra\/memory\.Memory$/);
    const settings = call && optionOf(optionsOfCall(call), 'options');
    const limit = settings && valueAt(literalOf(settings), 'lastMessages');
    if (!limit) return call?.node;
    return NO_LIMIT.test(literalOf(limit).text) ? undefined : ((limit.parent && entryOf(limit.parent)?.node) ?? limit);
  },
};
