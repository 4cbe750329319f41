import { toolName } from '../../apis/message';
import { isSameList } from '../../base/memoise';
import type { Block } from '../../model/block';
import type { Turn } from '../../turns/turn';
import { markedAtEnd, reminder, rewriting, withPrompt, type RequestRewrite } from '../draft';
import { hasSameTools, subsetSupport } from '../loadout/support';
import { appended, patching } from '../patches';
import type { Scenario } from '../scenario';
import { affectedAgents, type Traffic } from '../traffic';

export const stableTools: Scenario = {
  id: 'stable-tools',
  title: 'Send the same tools on every turn',
  treats: ({ cause, evidence }) => ['tool-set-changed', 'tool-edited'].includes(cause) && evidence.tools !== undefined,
  plan(traffic, findings) {
    if (!findings.length) return null;
    const agents = affectedAgents(traffic, findings);
    const lists = toolLists(agents, ({ prompt }) => prompt.tools);
    return {
      assumes:
        'Every tool that the agent ever had is sent from its first turn, as it was first defined. A list of allowed tools ' +
        'or a stored reminder says which may be used, and the code that runs tools refuses the others.',
      stages: () => [announceSubset(traffic, lists), sendLists(lists)],
    };
  },
};

/** For each turn, all the tools of its agent: in the order, and with the definition, in which each first came. */
export function toolLists(agents: Turn[][], toolsOf: (turn: Turn) => Block[]): Map<Turn, Block[]> {
  const lists = new Map<Turn, Block[]>();
  for (const agent of agents) {
    const known = agent.filter(({ prompt }) => !prompt.missing.includes('tools'));
    const all = new Map<string, Block>();
    for (const [i, turn] of known.entries()) {
      const previous = known[i - 1];
      if (previous && hasSameTools(turn, previous)) continue;
      // Two namespaces can each have a tool of one name.
      const seen = new Map<string, number>();
      for (const tool of toolsOf(turn)) {
        const name = toolName(tool);
        seen.set(name, (seen.get(name) ?? 0) + 1);
        const key = `${seen.get(name)} ${name}`;
        if (!all.has(key)) all.set(key, tool);
      }
    }
    const tools = [...all.values()];
    for (const turn of known) lists.set(turn, tools);
  }
  return lists;
}

export function sendLists(lists: Map<Turn, Block[]>): RequestRewrite {
  return rewriting((draft) => {
    const tools = lists.get(draft.turn);
    if (!tools) return draft;
    const marked = markedAtEnd(tools, draft.prompt.tools);
    return isSameList(marked, draft.prompt.tools) ? draft : withPrompt(draft, { tools: marked });
  });
}

/** Says in the history which tools of the list are withheld, whenever that changes and no parameter can say it. */
export function announceSubset({ store }: Traffic, lists: Map<Turn, Block[]>): RequestRewrite {
  const withheld = (turn: Turn): string => {
    const offered = new Set([...turn.prompt.tools, ...turn.prompt.deferred].map(toolName));
    const names = (lists.get(turn) ?? []).filter(({ content }) => !content.value.defer_loading).map(toolName);
    return names.filter((name) => !offered.has(name)).join(', ');
  };
  return patching((input) => {
    const { turn, parent } = input;
    if (!lists.has(turn) || subsetSupport(turn) === 'parameter') return [];
    if (parent && !turn.reset && lists.get(turn) === lists.get(parent.turn) && hasSameTools(turn, parent.turn))
      return [];
    const names = withheld(turn);
    if (names === (parent && !turn.reset ? withheld(parent.turn) : '')) return [];
    return appended(input, [reminder(store, names ? `Not available now: ${names}` : 'All tools are available now.')]);
  });
}
