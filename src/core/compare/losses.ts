import type { Loss } from '../model/loss';
import type { FaultInTurn } from '../reminders/occurrences';
import { aboutFault } from '../reruns/changing';
import type { MissingText } from '../reruns/missing-text';
import { headOf } from '../reruns/rerun';
import type { Turn } from '../turns/turn';

/**
 * An edit may declare what it takes from the model on purpose, such as the time of day. This gives a test of whether a
 * missing sentence is covered by that declaration. `faults` are those that the edit is for.
 */
export function withinLoss(loss: Loss | undefined, faults: FaultInTurn[]): (missing: MissingText) => boolean {
  if (!loss) return () => false;
  if (loss.kind === 'history') return ({ kind }) => kind === 'history';
  const isAboutFault = aboutFault(faults);
  const isDeclared = {
    'time-of-day': ({ kind }: MissingText) => kind === 'coarser',
    updates: isUpdate,
    text: ({ kind }: MissingText) => kind === 'absent',
  }[loss.kind];
  return (missing) => isAboutFault(missing.sentence) && isDeclared(missing);
}

/**
 * Whether the model only lacks a change made during the conversation. Text of its first request must still be there.
 */
function isUpdate({ kind, sentence, turn }: MissingText): boolean {
  if (kind === 'stale' || kind === 'withdrawn') return turn.parent !== null;
  return kind === 'absent' && !headOf(openingOf(turn).prompt).some(({ form }) => form === sentence.form);
}

function openingOf(turn: Turn): Turn {
  let opening = turn;
  while (opening.parent) opening = opening.parent;
  return opening;
}
