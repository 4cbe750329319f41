// The text that a fault was about.
import type { TextChange } from '../model/evidence';
import { canMoveToReminder, piecesOf, type FaultInTurn } from '../reminders/occurrences';
import { split, subtract, type Sentence } from './sentences';

/** Only the last so many occurrences of a fault are examined. */
const MOST_REPEATS = 20;

/** One change of the tools or the system prompt. */
export interface SentenceChange {
  removed: Sentence[];
  added: Sentence[];
}

export function sidesOf({ left, before, after, right }: TextChange): SentenceChange {
  const old = split(left + before + right);
  const fresh = split(left + after + right);
  return { removed: subtract(old, fresh), added: subtract(fresh, old) };
}

export function sentencesOn({ removed, added }: SentenceChange): Sentence[] {
  return [...removed, ...added];
}

/** The changes to the tools or the system prompt that a reminder could carry. */
export function changesOf(faults: FaultInTurn[]): SentenceChange[] {
  const changes = faults.filter(({ fault }) => canMoveToReminder(fault)).map(({ fault }) => fault.change);
  return changes
    .filter((change) => change !== undefined)
    .slice(-MOST_REPEATS)
    .map(sidesOf);
}

/** Tells whether a sentence is a version of the changing text, or stands in one section with it. */
export function aboutFault(faults: FaultInTurn[]): (sentence: Sentence) => boolean {
  const forms = new Set<string>();
  for (const { fault } of faults) {
    if (!fault.change) continue;
    for (const { form } of sentencesOn(sidesOf(fault.change))) forms.add(form);
  }
  for (const section of piecesOf(faults.filter(({ fault }) => canMoveToReminder(fault)))) {
    for (const { form } of split(section?.text ?? '')) forms.add(form);
  }
  return ({ form }) => forms.has(form);
}
