// Finds outdated reminders. Text that has moved into the history stays there, so each change needs a newer reminder.
import { once } from '../base/memoise';
import { isReply } from '../model/block';
import { hasSameHead } from '../model/prompt';
import type { Turn } from '../turns/turn';
import type { SentenceChange } from './changing';
import type { MissingText } from './missing-text';
import type { PlacedSentence, RequestText } from './request-text';
import { headOf } from './rerun';
import { isTime, sentencesIn, subtract, type Sentence } from './sentences';

/** A state is checked against this many of the changes before it. */
const MOST_CHANGES = 20;

/** Where the repeat of a turn leaves an outdated sentence as the model's latest word. */
export function outdatedStates(turn: Turn, repeat: RequestText, inRequest: Set<string>): MissingText[] {
  const isCurrent = ({ words }: Sentence): boolean => inRequest.has(words);
  const missing: MissingText[] = [];
  for (const { removed, added } of changesBefore(turn)) {
    for (const old of removed.filter((sentence) => !isCurrent(sentence) && !sentence.isHeading)) {
      const place = lastOf(repeat.find(old));
      if (!place || isReply(place.block)) continue;
      const successors = successorsOf(old, added);
      const outdone = successors.filter(isCurrent).filter((sentence) => {
        const own = lastOf(repeat.find(sentence));
        return own !== undefined && own.position < place.position;
      });
      missing.push(...outdone.map((sentence): MissingText => ({ kind: 'stale', sentence, turn })));
      if (!successors.length && !isFollowedByNews(place, repeat, turn)) {
        missing.push({ kind: 'withdrawn', sentence: old, turn });
      }
    }
  }
  return missing;
}

/** What took a sentence's place: its next version, or else all new text but clocks, which change by themselves. */
function successorsOf(old: Sentence, added: Sentence[]): Sentence[] {
  const versions = added.filter(({ form }) => form === old.form);
  return versions.length ? versions : added.filter((sentence) => !hasTime(sentence));
}

/** Whether a later message has text that the earlier run's messages lacked, such as the rest of a list, or "None". */
function isFollowedByNews(place: PlacedSentence, repeat: RequestText, turn: Turn): boolean {
  const own = new Set(sentencesIn(turn.prompt.messages.slice()).map(({ form }) => form));
  return repeat.after(place).some(({ sentence, block }) => {
    return block !== place.block && !isReply(block) && !own.has(sentence.form) && !hasTime(sentence);
  });
}

/** The latest changes in a turn's conversation, newest first. */
function changesBefore(last: Turn): SentenceChange[] {
  const changes: SentenceChange[] = [];
  for (let turn = last; turn.parent && changes.length < MOST_CHANGES; turn = turn.parent) {
    const change = changeAt(turn);
    if (change) changes.push(change);
  }
  return changes;
}

const changeAt = once(({ prompt, parent }: Turn): SentenceChange | undefined => {
  if (!parent || hasSameHead(parent.prompt, prompt)) return undefined;
  const old = headOf(parent.prompt);
  const fresh = headOf(prompt);
  return { removed: subtract(old, fresh), added: subtract(fresh, old) };
});

function lastOf(parts: PlacedSentence[]): PlacedSentence | undefined {
  return parts.toSorted((a, b) => a.position - b.position).at(-1);
}

function hasTime({ values }: Sentence): boolean {
  return values.some(isTime);
}
