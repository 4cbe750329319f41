// A state that moved into the history must be said again when it comes back, or the model's latest word is the wrong one.
import { isReply } from '../model/block';
import type { Strike } from '../reminders/strikes';
import type { Turn } from '../turns/turn';
import { sentencesIn, sentencesOf, versionsOf, type Sentence } from './sentences';

/** The sentences that became true on a turn, where its repeat has them only ahead of the version that they replaced. */
export function superseded(strikes: Strike[], pairs: Map<Turn, Turn>): Sentence[] {
  return strikes.flatMap((strike) => {
    const later = pairs.get(strike.turn);
    return later ? supersededIn(later, strike) : [];
  });
}

function supersededIn({ prompt }: Turn, strike: Strike): Sentence[] {
  const [old, fresh] = versionsOf(strike);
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
