// Where a later run has the same fault, under its own name or another.
import type { CauseId } from '../model/evidence';
import { faultId, type Fault } from '../model/fault';
import type { FaultInTurn } from '../reminders/occurrences';
import type { Turn } from '../turns/turn';
import { changesOf, sentencesOn, sidesOf } from './changing';
import { isAsking, isQuestion } from './counterparts';
import type { Rerun } from './rerun';

const CUTS: CauseId[] = ['history-trimmed', 'history-rewritten'];

/** Each group is one fault that shows under several names. A changing value is named after its label. */
const RELATED_CAUSES: CauseId[][] = [CUTS, ['tools-reordered', 'tool-set-changed'], ['dynamic-value']];

/** The share of its history that a request keeps at most, where a window trims in steps. */
const DEEP_CUT = 0.75;

/** The turns of the later run that have the fault again. */
export function recurrences(faults: FaultInTurn[], { before, after, pairs }: Rerun): Turn[] {
  const ownIds = new Set(faults.map(({ fault }) => faultId(fault)));
  const knownIds = new Set(before.flatMap((turn) => turn.faults.map(faultId)));
  const changing = changesOf(faults).flatMap(sentencesOn);
  const forms = [...new Set(changing.map(({ form }) => form))];
  const originals = new Map(faults.map(({ turn, fault }) => [pairs.get(turn), fault]));
  const isTheFault = (fault: Fault, turn: Turn): boolean => {
    if (knownIds.has(faultId(fault))) return ownIds.has(faultId(fault));
    return isRenamed(fault, originals.get(turn)) || (isAboutText(fault, forms) && !isInTail(fault, turn));
  };
  // The first request after an edit differs from the run before it, where one log holds both.
  const own = new Set(after);
  const compared = after.filter(({ sibling }) => !sibling || own.has(sibling));
  return compared.filter((turn) => turn.faults.some((fault) => isTheFault(fault, turn)));
}

/**
 * Whether the later run cuts its history at most half as often, and never on two questions in a row. No history can
 * grow for ever, so that counts as the cure.
 */
export function isCutInSteps(faults: FaultInTurn[], cuts: Turn[], after: Turn[]): boolean {
  if (!faults.every(({ fault }) => CUTS.includes(fault.cause)) || 2 * cuts.length > faults.length) return false;
  const isCut = new Set(cuts);
  const followsCut = (turn: Turn): boolean => {
    let previous = turn.parent;
    while (previous && !isAsking(previous) && !isCut.has(previous)) previous = previous.parent;
    return previous !== null && isCut.has(previous);
  };
  const nextQuestions = after.filter((turn) => isAsking(turn) && followsCut(turn));
  if (nextQuestions.length) return !nextQuestions.some((turn) => isCut.has(turn));
  // The run ends with its cut. A window that slides keeps its size, and one that steps makes room.
  return cuts.every(({ prompt, parent }) => prompt.messages.length <= DEEP_CUT * (parent?.prompt.messages.length ?? 0));
}

function isRenamed(fault: Fault, original: Fault | undefined): boolean {
  if (!original || fault.layer !== original.layer) return false;
  return RELATED_CAUSES.some((causes) => causes.includes(fault.cause) && causes.includes(original.cause));
}

function isAboutText({ change }: Fault, forms: string[]): boolean {
  if (!change || !forms.length) return false;
  return sentencesOn(sidesOf(change)).some(({ form }) => forms.some((own) => ` ${form} `.includes(` ${own} `)));
}

/** Text that changes in or after the last question is where it belongs, even if it is not stored. */
function isInTail({ cause, block }: Fault, { parent }: Turn): boolean {
  if (cause === 'reminder-dropped') return true;
  if (!block || !parent) return false;
  const { messages } = parent.prompt;
  const { lastReply } = messages.take(messages.findLastIndex(isQuestion) + 1);
  return messages.slice(lastReply + 1).some(({ path }) => path === block);
}
