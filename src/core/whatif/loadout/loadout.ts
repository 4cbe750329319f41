import { count, list, plural } from '../../base/format';
import { isSearch, type ToolCall } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import { type Steps } from '../replay';
import { type Traffic } from '../traffic';
import { layoutsOf } from './layouts';
import type { Loadout, Observed, ToolPlacement, ToolRow } from './result';
import { toolTable } from './table';

const CAVEATS = [
  'A replay cannot measure task success: it assumes that the model finds and calls the same tools in every layout.',
  'Allowing only some tools, or loading them on demand, is no access control. The code that runs tools must refuse what is not allowed.',
];

/** The tools of a session, what to do with each, and what three layouts would have cost. */
export function* loadoutSteps(traffic: Traffic): Steps<Loadout> {
  const turns = [...traffic.counted];
  const tools = toolTable(traffic);
  const observed = observedIn(turns, traffic.calls());
  if (!tools.length) {
    const isMissing = turns.some(({ prompt }) => prompt.missing.includes('tools'));
    const summary = isMissing
      ? 'This log does not hold the tools that were sent.'
      : 'No request in this log has tools.';
    return { tools, layouts: [], observed, summary, caveats: [] };
  }
  const layouts = yield* layoutsOf(traffic, tools, observed.searches);
  const caveats = [...CAVEATS];
  if (tools.some(({ state, recommendation }) => state === 'resident' && recommendation === 'deferred')) {
    caveats.push('The advice rests on this log alone. Always send a tool if most other tasks need it.');
  }
  if (observed.searches || tools.some(({ state }) => state === 'deferred')) {
    caveats.push(
      'A client may keep a tool back until a search finds it, so A and B may really have more tools and cost more.',
    );
  }
  return { tools, layouts, observed, summary: summaryOf(tools), caveats };
}

function summaryOf(tools: ToolRow[]): string {
  const tokens = (some: ToolRow[]): string => count(some.reduce((sum, tool) => sum + tool.tokens, 0));
  const advised = (placement: ToolPlacement, label: string): string[] => {
    const some = tools.filter(({ recommendation }) => recommendation === placement);
    return some.length ? [`${count(some.length)} ${label} (${tokens(some)} tokens)`] : [];
  };
  const advice = [
    ...advised('resident', 'always sent'),
    ...advised('subset', 'always sent but not always allowed'),
    ...advised('deferred', 'loaded on demand'),
  ];
  const called = tools.filter(({ calls }) => calls > 0).length;
  return `${plural(tools.length, 'tool')} of ${tokens(tools)} tokens, ${count(called)} of them called. Recommended: ${list(advice)}.`;
}

function observedIn(turns: Turn[], called: Map<Turn, ToolCall[]>): Observed {
  const all = turns.flatMap((turn) => called.get(turn) ?? []);
  const calls = all.filter(({ name }) => !isSearch(name));
  const searches = all.length - calls.length;
  const failedCalls = calls.filter(({ failed }) => failed).length;
  const times = turns
    .filter(({ call, prompt }) => prompt.tools.length > 0 && !call.failed)
    .map(({ call }) => call.exchange.firstByteMs)
    .filter((ms) => ms !== undefined)
    .sort((a, b) => a - b);
  const middle = (times.length - 1) / 2;
  const firstByteMs = times.length ? ((times[Math.floor(middle)] ?? 0) + (times[Math.ceil(middle)] ?? 0)) / 2 : null;
  const wait =
    firstByteMs === null ? 'no time to first byte' : `a median of ${count(firstByteMs)} ms to the first byte`;
  const searched = `${count(searches)} tool ${searches === 1 ? 'search' : 'searches'}`;
  const summary = `The log shows ${plural(calls.length, 'tool call')} (${count(failedCalls)} marked as failed), ${searched} and ${wait}.`;
  return { calls: calls.length, failedCalls, searches, firstByteMs, summary };
}
