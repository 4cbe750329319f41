import { toolName } from '../../apis/message';
import { plural } from '../../base/format';
import { canDefer } from '../../findings/means';
import { isSearch } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import type { Stage } from '../draft';
import { replay, type Steps } from '../replay';
import { deferralKey, deferring, toolsToDefer } from '../scenarios/defer-tools';
import { announceSubset, sendLists, toolLists } from '../scenarios/stable-tools';
import type { Traffic } from '../traffic';
import { withoutSearches } from './all-resident';
import type { Layout, LayoutFigures, ToolRow } from './result';
import { subsetSupport } from './support';

const SUBSETS = {
  parameter: 'A request parameter names the allowed tools, and changes nothing in the prompt.',
  message: 'A stored system message offers or withdraws a tool when the set changes.',
};

/** Where nothing is worth deferring, layout C keeps the tools that are called this often, to show what it would cost. */
const CORE_CALLS_PER_TURN = 0.25;

export function* layoutsOf(traffic: Traffic, tools: ToolRow[], searches: number): Steps<Layout[]> {
  const turns = traffic.agents
    .flat()
    .filter((turn) => traffic.counted.has(turn) && turn.prompt.tools.length + turn.prompt.deferred.length > 0);
  const first = turns.reduce((least, { n }) => Math.min(least, n), Infinity);
  function* figuresOf(keptSearches: number, key?: string, stages?: () => Stage[]): Steps<LayoutFigures> {
    const result = yield* replay(traffic, key, stages);
    const { read, written, misses, usd } = result.outcome;
    const firstRequest = result.firstPrompts.slice(first - 1).find((prompt) => prompt > 0) ?? 0;
    return { firstRequest, read, written, searches: keptSearches + result.searches, misses, usd };
  }

  const hasDeferred = ({ prompt }: Turn): boolean => prompt.deferred.length > 0;
  const undeferred = new Set(traffic.agents.filter((agent) => agent.some(hasDeferred)).flat());
  const lists = toolLists(traffic.agents, (turn) =>
    [...turn.prompt.tools, ...turn.prompt.deferred].filter(
      (tool) => !undeferred.has(turn) || !isSearch(toolName(tool)),
    ),
  );
  const resident = (id: string, ...more: Stage[]): Steps<LayoutFigures> =>
    figuresOf(undeferred.size ? 0 : searches, id, () => [
      ...(undeferred.size ? [withoutSearches(traffic, undeferred)] : []),
      ...more,
      sendLists(lists),
    ]);
  const subset = turns.map(subsetSupport).find(Boolean);
  const deferred = turns.some(canDefer) ? deferredIn(tools, searches) : undefined;

  return [
    {
      id: 'sent',
      title: 'As sent',
      note: 'The traffic of the log, as in the report.',
      figures: yield* figuresOf(searches),
    },
    {
      id: 'A',
      title: 'Send all',
      note: 'Every tool that an agent ever had, in a fixed order and as first defined, allowed on every turn.',
      figures: yield* resident('A'),
    },
    {
      id: 'B',
      title: 'Send all, allow some',
      note: subset
        ? `The list of A. ${SUBSETS[subset]}`
        : 'This model cannot allow only some tools and keep the cache. Use A, and refuse a call where tools are run.',
      figures: subset ? yield* resident('B', announceSubset(traffic, lists)) : null,
    },
    {
      id: 'C',
      title: 'Send a few, load the rest',
      note: deferred?.note ?? 'This model has no tool search on this API.',
      figures: deferred
        ? yield* figuresOf(searches, deferralKey(deferred.names), () => deferring(traffic, deferred.names))
        : null,
    },
  ];
}

function deferredIn(tools: ToolRow[], searches: number): { names: Set<string>; note: string } {
  const usesSearch = searches > 0 || tools.some(({ state }) => state === 'deferred');
  const isRare = (tool: ToolRow): boolean => tool.canDefer && tool.calls < tool.turns * CORE_CALLS_PER_TURN;
  let chosen = toolsToDefer(tools);
  if (!chosen.length && !usesSearch) chosen = tools.filter(isRare);
  const names = new Set(chosen.map(({ name }) => name));
  if (!names.size) return { names, note: 'A fixed list. No tool is idle enough to load on demand.' };
  const which = plural(names.size, usesSearch ? 'more tool' : 'tool');
  const why = chosen[0]?.recommendation === 'deferred' ? 'as recommended' : 'only for comparison';
  const note = `A fixed list, with ${which} loaded on demand ${why}. A first call takes one more request and loads the definition into the history.`;
  return { names, note };
}
