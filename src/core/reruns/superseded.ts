// A state that moved into the history must be said again when it comes back, or the model's latest word is the wrong one.
import { isReply } from '../model/block';
import type { TextChange } from '../model/evidence';
import { isLiftable, type Strike } from '../reminders/strikes';
import type { Turn } from '../turns/turn';
import { sentencesIn, sentencesOf, sidesOf, type Sentence } from './sentences';

/** The sentences that became true on a turn, where its repeat has them only ahead of the version that they replaced. */
export function superseded(strikes: Strike[], pairs: Map<Turn, Turn>): Sentence[] {
  return strikes.flatMap(({ turn, fault }) => {
    const later = pairs.get(turn);
    return later && fault.change && isLiftable(fault) ? supersededIn(later, fault.change) : [];
  });
}

function supersededIn({ prompt }: Turn, change: TextChange): Sentence[] {
  const [old, fresh] = sidesOf(change);
  const lastSaid = ({ words }: Sentence): number =>
    prompt.messages.findLastIndex(
      (block) => !isReply(block) && sentencesOf(block.content).some((one) => one.words === words),
    );
  return fresh.filter((sentence) => {
    const rivals = old.filter((other) => labelOf(other) === labelOf(sentence) && other.timeless !== sentence.timeless);
    const place = rivals.length ? lastSaid(sentence) : -1;
    const isOutdone = place >= 0 && rivals.some((rival) => lastSaid(rival) > place);
    return isOutdone && !sentencesIn(prompt.system).some(({ words }) => words === sentence.words);
  });
}

function labelOf({ text, masked }: Sentence): string {
  return /^[^:：]{1,40}[:：]/.exec(text)?.[0] ?? masked.split(' ', 2).join(' ');
}
