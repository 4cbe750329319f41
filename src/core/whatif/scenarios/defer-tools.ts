import { toolName } from '../../apis/message';
import { toolList } from '../../causes/miss-context';
import { canDefer } from '../../findings/means';
import type { Block } from '../../model/block';
import { isSearch } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import { rewriting, withPrompt, type Draft, type RequestRewrite } from '../draft';
import type { ToolRow } from '../loadout/result';
import { toolTable } from '../loadout/table';
import { appended, patching } from '../patches';
import type { Scenario } from '../scenario';
import type { Traffic } from '../traffic';
import { announceSubset, sendLists, stableTools, toolLists } from './stable-tools';

const SEARCH_TOOL = {
  name: 'tool_search',
  description:
    'Finds tools that are not loaded yet, by words in their names, descriptions and parameters, and loads the best ' +
    'matches. Use it when none of the loaded tools fits the task.',
  input_schema: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
};

export const deferTools: Scenario = {
  id: 'defer-tools',
  title: 'Load late and rarely used tools on demand',
  treats: (finding) => stableTools.treats(finding),
  plan(traffic) {
    const rows = toolsToDefer(toolTable(traffic));
    if (!rows.length) return null;
    const names = new Set(rows.map(({ name }) => name));
    return {
      assumes:
        `Tool search stands in for ${toolList([...names])}, ` +
        'and the other tools stay the same on every turn. A first call costs one more request and loads the ' +
        'definition into the history. The model always finds the tool that it called.',
      key: deferralKey(names),
      stages: () => deferring(traffic, names),
    };
  },
};

/** The resident tools that are worth deferring. Where none is, those that were added or removed, since it would end their misses. */
export function toolsToDefer(tools: ToolRow[]): ToolRow[] {
  const resident = tools.filter((tool) => tool.state === 'resident' && tool.canDefer);
  const advised = resident.filter(({ recommendation }) => recommendation === 'deferred');
  return advised.length ? advised : resident.filter(({ presenceChanges }) => presenceChanges > 0);
}

export function deferralKey(names: Set<string>): string {
  return JSON.stringify(['deferred', ...[...names].sort()]);
}

/** A fixed core of tools, and the named ones behind a search. */
export function deferring(traffic: Traffic, names: Set<string>): RequestRewrite[] {
  const lists = toolLists(traffic.agents, ({ prompt }) => prompt.tools);
  const search = traffic.store.block('tools', SEARCH_TOOL, 'tools', 'tool');
  const cores = new Map<Turn, Block[]>();
  const residents = new Map<Turn, Block[]>();
  const waiting = new Map<Turn, Block[]>();
  for (const agent of traffic.agents) {
    const known = agent.filter((turn) => lists.has(turn));
    const all = (known[0] && lists.get(known[0])) ?? [];
    const deferred = known.every(canDefer) ? all.filter((tool) => names.has(toolName(tool))) : [];
    const core = all.filter((tool) => !deferred.includes(tool));
    const needsSearch = deferred.length > 0 && !core.some((tool) => isSearch(toolName(tool)));
    const resident = needsSearch ? [...core, search] : core;
    for (const turn of known) {
      cores.set(turn, core);
      residents.set(turn, resident);
      waiting.set(turn, deferred);
    }
  }
  return [announceSubset(traffic, cores), sendLists(residents), ...searching(traffic, waiting)];
}

/** The request that led to a first call now leads to a search, and is followed by one that holds the definition. */
function searching(traffic: Traffic, waiting: Map<Turn, Block[]>): RequestRewrite[] {
  const { store } = traffic;
  const calls = traffic.calls();
  const found = new Map<Turn, Block[]>();
  const load = patching((input, kept) => {
    const called = (calls.get(input.turn) ?? []).map(({ name }) => name);
    if (!called.length) return [];
    const isLoaded = (tool: Block): boolean =>
      kept.some(({ blocks }) => blocks.some(({ content }) => content === tool.content));
    const tools = (waiting.get(input.turn) ?? []).filter((tool) => called.includes(toolName(tool)) && !isLoaded(tool));
    if (!tools.length) return [];
    const id = `search ${input.turn.n}`;
    const query = tools.map(toolName).join(' ');
    const blocks = [
      store.block('search', { type: 'tool_use', id, name: SEARCH_TOOL.name, input: { query } }, 'assistant'),
      store.block('search', { type: 'tool_result', tool_use_id: id, content: query }, 'user'),
      ...tools,
    ].map((block) => ({ ...block, endsMessage: true }));
    // On OpenAI an entry ends at a message and never at a definition, so an empty block closes the result.
    blocks.push({ ...store.block('search', '', 'user', 'control', {}), endsMessage: true });
    found.set(input.turn, blocks);
    return appended(input, blocks);
  });
  const split = rewriting((draft): Draft => {
    const blocks = found.get(draft.turn);
    if (!blocks) return draft;
    const { messages } = draft.prompt;
    const retoldBlocks = messages.findLastIndex(({ content }) => content === blocks[0]?.content);
    const mark = messages.at(retoldBlocks + blocks.length - 1)?.mark;
    const asked = messages.take(retoldBlocks).withMarkAt(retoldBlocks - 1, mark);
    const first: Draft = { ...withPrompt(draft, { messages: asked }), added: [], fate: 'search' };
    return { ...draft, parent: first, retoldBlocks };
  });
  return [load, split];
}
