import { CONTENT, type FlowStep } from '../../flow/step';
import { chainOf, STEPS, trace, traceOutline } from '../../flow/trace';
import { outlivesCall } from '../../flow/writes';
import { addsTurn, reachesConversation } from '../../prompt/conversation';
import { limitsIn, trimsIn, type Window } from '../../prompt/windows';
import { callSitesOf } from '../../semantic/call-graph';
import { literalOf } from '../../semantic/constants';
import type { Site } from '../../site';
import { conditionsAround, guardsBefore } from '../../syntax/control';
import { bodyAround, callOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { quote, wordsOf } from '../../syntax/words';
import { siteOnFlow, unproven } from '../report';

/** The names of functions that cut a history only now and then. */
const RUNS_SELDOM = /\b(compact|summar|compress|condense|overflow|retry|recover)/;
/** A cut that leaves room for at most this many messages under its limit comes again within a turn or two. */
const MOST_SLACK = 4;
/** `LIMIT 20 + n % 10` or `LIMIT … MOD …`, but not the placeholders `%s` and `%(name)s`. */
const SQL_LIMIT_WITH_REMAINDER = /\blimit\b[^]*(%(?![s(])|\bmod\b)/i;
/** The `+ 1` at the end of `MAX + 1`, and any parenthesis. */
const OFFSET_OR_BRACKET = /\s*[-+]\s*\d$|[()]/g;

/** A history whose oldest turn is dropped on every request, so that no request starts like the one before. */
export function historyTrimmed(_request: unknown, flow: FlowStep[]): Site[] {
  const trims = trimsIn(flow).filter(({ window, step }) => cutsMessages(step) && slidesEachTurn(window, step));
  return trims
    .filter(({ window }) => !trims.some((other) => comesFirst(other.window.node, window.node)))
    .map(({ window, step }) => {
      const isLoop = window.node.kind === 'loop';
      const message = `${isLoop ? 'This loop' : quote(window.node)} keeps only the latest messages. Once the window is full, its start moves on every turn and the whole history misses the cache. Drop many turns at once, at a user turn.`;
      // A budget of tokens is often the model's own limit, which few conversations reach.
      const report = { cause: 'history-trimmed', severity: isLoop ? 'info' : 'warning', message } as const;
      const isOneOfSeveral = trims.some((other) => competes(window, other.window));
      const isProven = !isOneOfSeveral && runsOnEachTurn(window, step) && reachesConversation(step);
      return siteOnFlow(window.node, step, 'the history', isProven ? report : unproven(report));
    });
}

/** Whether the list that is cut holds the messages, and not lines that go into the content of one message. */
function cutsMessages(step: FlowStep): boolean {
  return !chainOf(step).some(
    ({ node, path }) => path.some((key) => CONTENT.test(key)) || callOf(node)?.name === 'join',
  );
}

/** Whether `first` comes before `cut` in one function. Only the first is reported: a later one is a fallback. */
function comesFirst(first: Node, cut: Node): boolean {
  return first.closest('function') !== undefined && bodyAround(first) === bodyAround(cut) && first.start < cut.start;
}

/**
 * Whether one list passes through both windows, and their sizes differ. Only the narrower one matters then, and it is
 * not known which that is.
 */
function competes(one: Window, other: Window): boolean {
  if (bodyAround(one.node) === bodyAround(other.node)) return false;
  if (one.size?.text === other.size?.text) return false;
  return feeds(one, other) || feeds(other, one);
}

function feeds(earlier: Window, later: Window): boolean {
  return traceOutline(later.node, STEPS.oneValue).some(({ node }) => node === earlier.node);
}

/** Whether the start of a window moves on nearly every turn once it is full. */
function slidesEachTurn(window: Window, step: FlowStep): boolean {
  const { node, size } = window;
  // A window of one is the newest message, and no history.
  if (size?.text === '1' || RUNS_SELDOM.test(wordsOf(node.closest('function'))) || movesInSteps(window)) return false;
  if (node.kind === 'loop') return true;
  // Cutting the stored history to well below the limit that set the cut off is the cure: many hits follow one miss.
  const limits = limitsIn([...conditionsAround(node), ...guardsBefore(node)]);
  // With no size, two different limits are taken for one that starts the cut and a lower one that ends it.
  if (!size) return limits.every((limit) => limit.text === limits[0]?.text);
  if (!isStored(window, step) || !limits.length) return true;
  // All conditions have to hold, so the highest limit says when the next cut comes.
  const isFarAbove = (limit: Node): boolean => numberOf(limit) - numberOf(size) > MOST_SLACK;
  return limits.some((limit) => leavesLittleRoom(limit, size)) && !limits.some(isFarAbove);
}

/** A size such as `n + length % n` grows with the history, so that the start stays where it is. */
function movesInSteps({ node, size }: Window): boolean {
  if (node.kind === 'string' && SQL_LIMIT_WITH_REMAINDER.test(node.text)) return true;
  const query = node.kind === 'string' ? node.closest('call') : undefined;
  const code = size ? [size] : [query?.parent?.parent ?? node, ...conditionsAround(node)];
  const values = code.flatMap((each) => [...each.all('binary'), ...each.all('name'), ...each.all('call')]);
  const isRemainder = ({ node: part }: FlowStep): boolean =>
    part.operator === '%' && part.children[0]?.kind !== 'string';
  return values.some((value) => trace(value, STEPS.nearby).some(isRemainder));
}

/** Whether a limit is no more than a little above the size that is kept. `MAX + 1` is, for a size of `MAX`. */
function leavesLittleRoom(limit: Node, size: Node): boolean {
  const above = numberOf(limit);
  const kept = numberOf(size);
  if (above && kept) return above - kept <= MOST_SLACK;
  const bare = (node: Node): string => node.text.replace(OFFSET_OR_BRACKET, '');
  return bare(limit) === bare(size);
}

/** NaN where the code names no number. */
function numberOf(value: Node): number {
  return Number(literalOf(value).text);
}

/** Whether the cut changes the history that is kept, and not only the copy that is sent. */
function isStored({ node, isInPlace }: Window, step: FlowStep): boolean {
  if (isInPlace) return true;
  const list = (callOf(node)?.receiver ?? node.children[0] ?? node).text;
  return chainOf(step).some(({ node: value, write }) => {
    if (!write || write.kind === 'parameter') return false;
    const target = write.target.text;
    return outlivesCall(write) || target === list || callOf(value)?.args[0]?.text === target;
  });
}

/**
 * Whether the cut is seen to run on each turn. A copy is cut for each request that sends it. A cut of the stored
 * history may be a command or a last resort, so it has to stand in code that adds a turn.
 */
function runsOnEachTurn(window: Window, step: FlowStep): boolean {
  const { node } = window;
  const isInCatch = ({ node: value }: FlowStep): boolean =>
    value.closest(({ type }) => type === 'catch_clause' || type === 'except_clause') !== undefined;
  if (chainOf(step).some(isInCatch)) return false;
  // A bounded list, a framework's setting or a query cuts whenever it is used.
  const isSetting = !window.isInPlace && node.kind !== 'index' && callOf(node)?.name !== 'slice';
  if (isSetting || !isStored(window, step)) return true;
  const body = bodyAround(node);
  if (addsTurn(body)) return true;
  const calls = body.kind === 'function' ? callSitesOf(body) : [];
  return calls.some(({ node: call }) => addsTurn(bodyAround(call)) && !conditionsAround(call).length);
}
