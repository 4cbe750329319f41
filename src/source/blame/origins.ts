// From the expression in a hole back to where its value is made.
import { rankBy } from '../../core/base/rank';
import type { Evidence } from '../../core/model/evidence';
import { cadenceOf } from '../flow/cadence';
import { fetches } from '../flow/library';
import { disordersIn } from '../flow/order';
import type { FlowStep } from '../flow/step';
import { chainOf } from '../flow/trace';
import { volatilesIn, type Volatile } from '../flow/volatile';
import { outlivesCall } from '../flow/writes';
import { sourceAt } from '../lint/rules/system-changed';
import { calleesOf, callsOwnCode } from '../semantic/call-graph';
import { callOf, isConstructor } from '../syntax/shapes';
import type { Node } from '../syntax/tree';

export interface Origin {
  node: Node;
  step: FlowStep;
  /**
   * A `cause` explains the change, as a clock does for a time, and so is blamed ahead of the hole. A `source` is known
   * to bring changing text, as a search is. Anything else is only `related`.
   */
  role: 'cause' | 'source' | 'related';
}

const TIME_FORMS = [
  // `9:30`, `2026-03-05` or `3/5/26`
  /\d:\d\d|\d{4}[-/]\d\d?[-/]\d|\d\d?\/\d\d?\/\d{2}/,
  // A Unix time, in seconds or milliseconds
  /\b1\d{9}(\d{3})?\b/,
  // `Thursday the 5th` or `March 5`
  /\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\b.*\d|\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d/,
];
/** What each kind of value looks like in a request. The first that fits wins. */
const VALUE_PATTERNS: [Volatile['kind'], RegExp][] = [
  ['link', /[?&](x-amz-|x-goog-)?(signature|sig|expires|date)=/i],
  ['clock', new RegExp(TIME_FORMS.map(({ source }) => source).join('|'))],
  // Six or more letters and digits mixed, or what `Math.random()` gives.
  ['random', /(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[a-z])[\w-]{6}|0\.\d{6}/i],
];
const MAX_ORIGINS = 3;
const LONGEST_VALUE = 400;
/** A longer change is a section, even if it has a clock in it. */
const LONGEST_INLINE_VALUE = 80;
/** Where only some digits of a time changed, the rest of it is within so many characters. */
const REST_OF_TIME = { before: 12, after: 6 };

/** What kind of value a change looks like. */
export function apparentKindOf({ change }: Evidence): Volatile['kind'] | undefined {
  if (!change) return undefined;
  const value = (change.after || change.before).slice(0, LONGEST_VALUE);
  const wholeWord = change.left.replace(/^[^]*\s/, '') + value + change.right.replace(/\s[^]*/, '');
  if (kindOfText(wholeWord) === 'link') return 'link';
  const around = change.left.slice(-REST_OF_TIME.before) + value + change.right.slice(0, REST_OF_TIME.after);
  return kindOfText(value) ?? (/^\d+$/.test(value) && kindOfText(around) === 'clock' ? 'clock' : undefined);
}

function kindOfText(text: string): Volatile['kind'] | undefined {
  return VALUE_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
}

/** Likeliest first. */
export function originsIn(flow: FlowStep[], evidence: Evidence): Origin[] {
  const origins = explanations(flow, evidence);
  if (!origins.some(({ role }) => role === 'cause')) origins.push(...sources(flow));
  const ranked = rankBy(origins, ({ role }) => [role !== 'related']);
  return ranked
    .filter(({ node }, index) => ranked.findIndex((other) => other.node === node) === index)
    .slice(0, MAX_ORIGINS);
}

function explanations(flow: FlowStep[], evidence: Evidence): Origin[] {
  const { cause } = evidence;
  if (cause === 'lines-reordered' || cause === 'key-order') {
    const serialised = cause === 'key-order' ? flow.filter(({ node }) => serialises(node)) : [];
    const causes = [...serialised.map((step) => ({ node: step.node, step })), ...disordersIn(flow)];
    return causes.map(({ node, step }) => ({ node, step, role: 'cause' }));
  }
  const apparentKind = apparentKindOf(evidence);
  const showsTime = /\d:\d\d/.test(evidence.change?.after ?? '');
  const isShort = (evidence.change?.after.length ?? 0) < LONGEST_INLINE_VALUE;
  const volatiles = volatilesIn(flow).filter(
    ({ kind }) => cause === 'dynamic-value' || (kind === apparentKind && isShort),
  );
  return rankBy(volatiles, ({ step }) => [cadenceOf(step) === 'turn']).map(({ kind, node, step, precision }) => {
    const looksRight = apparentKind ? kind === apparentKind : kind !== 'link';
    const isTooCoarse = showsTime && precision === 'day';
    return { node, step, role: looksRight && !isTooCoarse ? 'cause' : 'related' };
  });
}

/** With no clock to find: the call that brings the text in, or the write that changes the state it shows. */
function sources(flow: FlowStep[]): Origin[] {
  const brings = ({ node }: FlowStep): boolean => {
    const call = node.kind === 'call' ? callOf(node) : undefined;
    if (!call) return false;
    const callees = calleesOf(node);
    // Making the object that holds the text changes nothing in it.
    if (callees.some((callee) => callee.kind === 'class' || isConstructor(callee))) return false;
    // A bare `get` mostly reads a map.
    return callees.length > 0 || (fetches(call) && call.name !== 'get');
  };
  const changesState = ({ write }: FlowStep): boolean => {
    const fn = write && outlivesCall(write) ? write.node.closest('function') : undefined;
    return fn !== undefined && !isConstructor(fn);
  };
  const known: Origin[] = [];
  const outermost: Origin[] = [];
  const writes: Origin[] = [];
  const reads: Origin[] = [];
  for (const step of flow) {
    const { node } = step;
    const earlier = chainOf(step).slice(1);
    // Lint points at the same place, so that the two findings are one.
    if (sourceAt(step) && !earlier.some(sourceAt)) known.push({ node, step, role: 'source' });
    else if (step.write && changesState(step)) writes.push({ node: step.write.node, step, role: 'related' });
    else if (brings(step) && !earlier.some(brings)) outermost.push({ node, step, role: 'related' });
    else if (brings(step) && !callsOwnCode(node)) reads.push({ node, step, role: 'related' });
  }
  return [...known, ...outermost, ...writes, ...reads];
}

/** Serialises an object with its keys in the order they were added. */
export function serialises(node: Node): boolean {
  const call = node.kind === 'call' ? callOf(node) : undefined;
  return (
    call !== undefined && /^(JSON\.stringify|(or)?json\.dumps)$/.test(call.callee.text) && !/sort/i.test(node.text)
  );
}
