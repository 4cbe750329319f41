import { toolName } from '../../apis/message';
import { plural } from '../../base/format';
import { canDefer } from '../../findings/means';
import type { Block } from '../../model/block';
import { isSearch } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import { replay, type Steps } from '../replay';
import type { ScenarioPlan } from '../scenario';
import { deferralKey, deferring, toolsToDefer } from '../scenarios/defer-tools';
import { announceSubset, sendLists, toolLists } from '../scenarios/stable-tools';
import type { Traffic } from '../traffic';
import { withoutSearches } from './all-resident';
import type { ToolLayout, ToolRow } from './result';
import { subsetSupport } from './support';

const SUBSETS = {
  parameter: 'A request parameter names the allowed tools, and changes nothing in the prompt.',
  message: 'A stored system message offers or withdraws a tool when the set changes.',
};

/** Where nothing is worth deferring, layout C keeps the tools that are called this often, to show what it would cost. */
const CORE_CALLS_PER_TURN = 0.25;

/** A way to lay out the tools. Like a scenario, it plans a rewrite of the traffic, which a replay then prices. */
interface LayoutScenario {
  id: ToolLayout['id'];
  title: string;
  /** A sentence in place of the plan says why the model cannot have this layout. */
  plan(traffic: Traffic, log: ToolUse): LayoutPlan | string;
}

interface LayoutPlan extends ScenarioPlan {
  /** It takes the log's own tool searches out of the history. */
  dropsSearches?: boolean;
}

interface ToolUse {
  /** The counted turns that have tools. */
  turns: Turn[];
  tools: ToolRow[];
  searches: number;
}

const LAYOUTS: LayoutScenario[] = [
  {
    id: 'sent',
    title: 'As sent',
    plan: () => ({ assumes: 'The traffic of the log, as in the report.', stages: () => [] }),
  },
  {
    id: 'A',
    title: 'Send all',
    plan: (traffic) => ({
      assumes: 'Every tool that an agent ever had, in a fixed order and as first defined, allowed on every turn.',
      ...sendingAll(traffic, false),
    }),
  },
  {
    id: 'B',
    title: 'Send all, allow some',
    plan(traffic, { turns }) {
      const subset = turns.map(subsetSupport).find(Boolean);
      if (!subset) {
        return 'This model cannot allow only some tools and keep the cache. Use A, and refuse a call where tools are run.';
      }
      return { assumes: `The list of A. ${SUBSETS[subset]}`, ...sendingAll(traffic, true) };
    },
  },
  {
    id: 'C',
    title: 'Send a few, load the rest',
    plan(traffic, { turns, tools, searches }) {
      if (!turns.some(canDefer)) return 'This model has no tool search on this API.';
      const { names, note } = deferredIn(tools, searches);
      return { assumes: note, key: deferralKey(names), stages: () => deferring(traffic, names) };
    },
  },
];

export function* layoutsOf(traffic: Traffic, tools: ToolRow[], searches: number): Steps<ToolLayout[]> {
  const turns = traffic.agents
    .flat()
    .filter((turn) => traffic.counted.has(turn) && turn.prompt.tools.length + turn.prompt.deferred.length > 0);
  const first = turns.reduce((least, { n }) => Math.min(least, n), Infinity);
  const layouts: ToolLayout[] = [];
  for (const scenario of LAYOUTS) {
    const { id, title } = scenario;
    const plan = scenario.plan(traffic, { turns, tools, searches });
    if (typeof plan === 'string') {
      layouts.push({ id, title, note: plan, figures: null });
      continue;
    }
    const result = yield* replay(traffic, plan.key, () => plan.stages());
    const { read, written, misses, usd } = result.outcome;
    const firstRequest = result.firstPrompts.slice(first - 1).find((prompt) => prompt > 0) ?? 0;
    const kept = plan.dropsSearches ? 0 : searches;
    const figures = { firstRequest, read, written, searches: kept + result.searches, misses, usd };
    layouts.push({ id, title, note: plan.assumes, figures });
  }
  return layouts;
}

/** Each agent sends every tool that it ever had, the deferred ones too, and so needs no search. */
function sendingAll(traffic: Traffic, announcesSubset: boolean): Omit<LayoutPlan, 'assumes'> {
  const hasDeferred = ({ prompt }: Turn): boolean => prompt.deferred.length > 0;
  const undeferred = new Set(traffic.agents.filter((agent) => agent.some(hasDeferred)).flat());
  const toolsOf = (turn: Turn): Block[] =>
    [...turn.prompt.tools, ...turn.prompt.deferred].filter(
      (tool) => !undeferred.has(turn) || !isSearch(toolName(tool)),
    );
  return {
    key: announcesSubset ? 'all tools, some allowed' : 'all tools',
    dropsSearches: undeferred.size > 0,
    stages() {
      const lists = toolLists(traffic.agents, toolsOf);
      const stages = undeferred.size ? [withoutSearches(traffic, undeferred)] : [];
      if (announcesSubset) stages.push(announceSubset(traffic, lists));
      return [...stages, sendLists(lists)];
    },
  };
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
