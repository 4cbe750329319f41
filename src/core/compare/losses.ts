import type { Loss } from '../model/loss';
import type { FaultInTurn } from '../reminders/occurrences';
import { aboutFault } from '../reruns/changing';
import type { MissingText } from '../reruns/gap';
import { headOf } from '../reruns/rerun';
import type { Turn } from '../turns/turn';

/** Tells whether a gap is part of the loss that an edit for these faults states. */
export function withinLoss(loss: Loss | undefined, faults: FaultInTurn[]): (gap: MissingText) => boolean {
  if (!loss) return () => false;
  if (loss.kind === 'history') return ({ kind }) => kind === 'history';
  const isAbout = aboutFault(faults);
  const isStated = {
    'time-of-day': ({ kind }: MissingText) => kind === 'coarser',
    updates: isUpdate,
    text: ({ kind }: MissingText) => kind === 'absent',
  }[loss.kind];
  return (gap) => isAbout(gap.sentence) && isStated(gap);
}

/** What a conversation began with must still be there. */
function isUpdate({ kind, sentence, turn }: MissingText): boolean {
  if (kind === 'stale' || kind === 'withdrawn') return turn.parent !== null;
  return kind === 'absent' && !headOf(openingOf(turn).prompt).some(({ form }) => form === sentence.form);
}

function openingOf(turn: Turn): Turn {
  let opening = turn;
  while (opening.parent) opening = opening.parent;
  return opening;
}
