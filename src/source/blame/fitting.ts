// Which of the holes beside some fixed text could have held the text that changed.
import { basename } from 'node:path';
import type { Evidence, TextChange } from '../../core/model/evidence';
import { fetches } from '../flow/library';
import { FILE_NAME, type FlowStep } from '../flow/step';
import { trace } from '../flow/trace';
import { volatilesIn } from '../flow/volatile';
import { callsOwnCode } from '../semantic/call-graph';
import { workspaceOf } from '../semantic/workspace';
import { loopsAround } from '../syntax/control';
import { callOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import { wordsOf } from '../syntax/words';
import { originsIn } from './origins';
import { squeeze } from './passages';
import { BEFORE_PASSAGE, type Match } from './search';
import { slotsOf, type Slot } from './slots';

/** So many characters at the start or end of a text are enough to recognise it. */
const EDGE = 24;

interface TracedSlot {
  slot: Slot;
  flow: FlowStep[];
  isFixed: boolean;
}

export function fittingSlots(match: Match, evidence: Evidence): Slot[] {
  const { change } = evidence;
  if (!change) return [];
  const isValue = evidence.cause === 'dynamic-value';
  let slots = slotsOf(match).map(traced);
  slots = slots.filter(({ flow, isFixed }) => !(isFixed && readsNeighbour(flow, change)));
  if (isValue && !labelsValue(match)) {
    // The value stands under another label, so the hole has to bring that label with it.
    slots = slots.filter(({ flow, isFixed }) => !isFixed && flow.some((step) => bringsText(step, flow)));
  }
  // Best are those with a clock or the like behind them, and next those that can change at all.
  const explained = slots.filter(
    ({ flow }) => isValue && originsIn(flow, evidence).some(({ role }) => role !== 'related'),
  );
  const varying = slots.filter(({ isFixed }) => !isFixed);
  const best = [explained, varying].find(({ length }) => length > 0) ?? slots;
  return best.map(({ slot }) => slot);
}

function traced(slot: Slot): TracedSlot {
  const flow = slot.value ? trace(slot.value) : [];
  return { slot, flow, isFixed: flow[0] !== undefined && isFixedAtStart(flow[0], flow) };
}

/** Whether the text that fits stands right before the changed value, right after it, or is part of the change. */
function labelsValue({ left, right, between }: Match): boolean {
  if (left?.isBeside || (!left && !right)) return true;
  const startsPassage = between?.from === BEFORE_PASSAGE;
  return right?.distance === 0 && (startsPassage || right.length >= EDGE);
}

/** Whether a value is written out, or worked out once as the program starts, from no clock. */
function isFixedAtStart(start: FlowStep, flow: FlowStep[]): boolean {
  const holds = (step: FlowStep): boolean => {
    const { node } = step;
    if (node.kind === 'call') return !node.closest('function') && !loopsAround(node).length;
    if (node.kind === 'member' && /^(process|sys|os)\./.test(node.text)) return true;
    const parts = flow.filter(({ next }) => next === step);
    if (node.kind === 'string' || node.operator === '+') return parts.every(holds);
    const [only, another] = parts;
    if (!only || another || !/^(name|wrapper)$/.test(node.kind)) return false;
    return /^(value|parameter)$/.test(only.write?.kind ?? 'value') && holds(only);
  };
  return holds(start) && !volatilesIn(flow).length;
}

/** It reads a file that is seen to start after the change, or to end before it. */
function readsNeighbour(flow: FlowStep[], { left, right }: TextChange): boolean {
  const paths = flow.filter(({ path }) => path[0] === FILE_NAME).map(({ node }) => constantOf(node));
  const names = paths.filter((path) => path !== undefined).map((path) => basename(path));
  const files = names.length && flow[0] ? workspaceOf(flow[0].node.file).files() : [];
  return files
    .filter(({ path }) => names.includes(basename(path)))
    .map(({ text }) => squeeze(text))
    .some((text) => {
      if (text.length < EDGE) return false;
      const before = squeeze(left);
      const after = squeeze(right);
      const start = after.indexOf(text.slice(0, EDGE));
      const end = before.lastIndexOf(text.slice(-EDGE));
      return start >= 0 || (end >= 0 && end + EDGE < before.length);
    });
}

/** Words that are not written in the hole's own passage: from outside, from a library's prompt or from a caller. */
function bringsText(step: FlowStep, flow: FlowStep[]): boolean {
  const { node, next, write } = step;
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (call) {
    const isLibrary = !callsOwnCode(node);
    return isLibrary && (fetches(call) || /\b(prompt|instructions?|context)\b/.test(wordsOf(node)));
  }
  if (write?.kind === 'insert') return true;
  const isEnd = node.kind === 'name' && !flow.some((other) => other.next === step);
  return isEnd && next?.node.kind !== 'call' && !/^(datetime|time|uuid|Date)$/.test(node.text);
}
