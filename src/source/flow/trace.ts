// Follows a value backwards, through variables, fields, calls and imports, to everything that it is made of.
import { memo } from '../memo';
import { entryHolding } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { frameOf } from './calls';
import { isSorted } from './order';
import { partsOf } from './parts';
import { coarser, precisionOf } from './precision';
import { type FlowStep } from './step';

const MAX_STEPS = 2000;
/** How many members deep a value is followed, as in `a.b.c`. */
const MAX_PATH = 5;
/** How many steps one node may have, each with another path or frame. */
const MAX_VISITS = 12;
/** How often, on average, a step may be found again. */
const MAX_REPEATS = 4;
/** Limits on the steps of a trace, for questions that need less than all of it. The nearest steps come first. */
export const STEPS = {
  /** A value and the few names that it passes through, as for a constant or a setting. */
  nearby: 60,
  /** How one list or one text is put together. */
  oneValue: 200,
  /** The same, with the helpers that it calls. */
  withHelpers: 300,
  /** Everything that feeds an argument of a request. */
  allInputs: 400,
} as const;
/** All the traces from one file share this many steps, but none gets fewer than `MIN_STEPS`. */
const STEPS_PER_FILE = 40 * MAX_STEPS;
const MIN_STEPS = 20;
/** So many small shares make a whole one. */
const SMALL_SHARES = 4;

/** Nearest first. The limit on steps bounds the work for any source. A step that `endsAt` accepts is left out. */
export function trace(start: Node, limit = MAX_STEPS, endsAt?: (step: FlowStep) => boolean): FlowStep[] {
  return follow(start, limit, false, endsAt);
}

/** The limit for each of many traces from one file, so that a generated file costs no more than a few written ones. */
export function shareOfSteps(traces: number): number {
  return Math.max(MIN_STEPS, Math.min(MAX_STEPS, Math.floor(STEPS_PER_FILE / traces)));
}

/** The same for a question that is asked beside the main ones, and so gets a part of the file's steps. */
export function smallShareOfSteps(traces: number): number {
  return shareOfSteps(SMALL_SHARES * traces);
}

/** Traces how a list is put together, down to its items but not into them. */
export function traceOutline(start: Node, limit = MAX_STEPS, endsAt?: (step: FlowStep) => boolean): FlowStep[] {
  return follow(start, limit, true, endsAt);
}

function follow(start: Node, limit: number, outline: boolean, endsAt?: (step: FlowStep) => boolean): FlowStep[] {
  const first: FlowStep = {
    node: start,
    path: [],
    frame: undefined,
    next: undefined,
    write: undefined,
    outline,
    rendered: false,
    sorted: false,
    precision: 'instant',
  };
  const steps = [first];
  const seen = new Map<Node, FlowStep[]>([[start, [first]]]);
  let work = 0;
  for (const step of steps) {
    const parts = partsOf(step);
    if (!parts.length) continue;
    work += parts.length;
    if (work > limit * MAX_REPEATS) break;
    const effect = effectOf(step.node);
    const sorted = step.sorted || effect.sorted;
    const precision = coarser(step.precision, effect.precision);
    for (const part of parts) {
      const { node, write, path = step.path, rendered = step.rendered, outline = step.outline } = part;
      const frame = 'frame' in part ? part.frame : step.frame;
      const found: FlowStep = { node, path, frame, next: step, write, outline, rendered, sorted, precision };
      const earlier = seen.get(node) ?? [];
      if (path.length > MAX_PATH || endsAt?.(found) || earlier.some((other) => isSame(found, other))) continue;
      // A step that takes the whole value has a higher limit, so that steps for its members cannot crowd it out.
      if (earlier.length > (path.length ? MAX_VISITS : 2 * MAX_VISITS)) continue;
      earlier.push(found);
      seen.set(node, earlier);
      steps.push(found);
      if (steps.length >= limit) return steps;
    }
  }
  return steps;
}

const effectOf = memo<Node, Pick<FlowStep, 'sorted' | 'precision'>>(
  (node) => ({ sorted: isSorted(node), precision: precisionOf(node) }),
  { sorted: false, precision: 'instant' },
);

/** A step and those after it, up to the start of the trace. */
export function chainOf(step: FlowStep): FlowStep[] {
  const chain: FlowStep[] = [];
  for (let each: FlowStep | undefined = step; each; each = each.next) chain.push(each);
  return chain;
}

/** Whether a step is an argument of some caller, and not of the call that the trace came in through. */
export function isFromCaller({ write, next }: FlowStep): boolean {
  return write?.kind === 'parameter' && !frameOf(write.node.closest('function'), next?.frame);
}

/** Where the trace began. */
export function startOf(step: FlowStep): FlowStep {
  return chainOf(step).at(-1) ?? step;
}

/** The keys under which a step sits in the objects that reach the start whole, innermost first. */
export function keysAround(step: FlowStep): string[] {
  const keys: string[] = [];
  for (const { node, next, write } of chainOf(step)) {
    if (!next || next.path.length) continue;
    if (write?.kind === 'insert') {
      keys.push(...write.keys.filter((key) => /^[a-z]/i.test(key)));
      continue;
    }
    const entry = next.node.contains(node) ? entryHolding(node) : undefined;
    if (entry) keys.push(entry.key);
  }
  return keys;
}

/** Whether a step's items are items of the traced list, and not part of one item's text or members. */
export function isOfWholeList(step: FlowStep): boolean {
  return !step.rendered && !step.path.length && !keysAround(step).length;
}

function isSame(a: FlowStep, b: FlowStep): boolean {
  if (a.rendered !== b.rendered || a.outline !== b.outline || a.sorted !== b.sorted || a.precision !== b.precision)
    return false;
  const samePath = a.path.length === b.path.length && a.path.every((key, index) => key === b.path[index]);
  return samePath && a.frame?.call.node === b.frame?.call.node;
}
