// Looks in the tools and system prompt of a later run for the text that used to change.
import { isSameAgent } from '../lineage/purpose';
import { hasSameHead } from '../model/prompt';
import type { FaultInTurn } from '../reminders/occurrences';
import type { Turn } from '../turns/turn';
import { changesOf, sentencesOn, type SentenceChange } from './changing';
import { isAsking } from './counterparts';
import { distinctBlocks, sentencesSent, type Rerun } from './rerun';
import { sentencesIn, subtract, type Sentence, type SentenceValue } from './sentences';

/** Whether the text that changed is still in the prefix of the `laterTurns`, or is a section that stayed empty. */
export function isTextStillInPrefix(faults: FaultInTurn[], laterTurns: Turn[], rerun: Rerun): boolean {
  const changes = changesOf(faults);
  if (!changes.length || changesBehindSharedStart(faults, rerun)) return false;
  const changing = changes.flatMap(sentencesOn);
  const suspect = suspectSentences(laterTurns, faults, changing);
  const stillThere = changes.filter((change) => isInPrefix(change, suspect));
  if (stillThere.length) {
    // An id that was new on each question, and now lasts, has been made stable. One that changed once may change again.
    const isStableNow = stillThere.every(isNewId) && wasOnEachQuestion(faults, rerun.before);
    return !isStableNow;
  }
  // A value such as a clock was in every prompt, so the edit has removed it. A section may just be empty in this run.
  if (faults.every(({ fault }) => fault.cause === 'dynamic-value')) return false;
  const hasMoved = suspect.some(({ isPointer }) => isPointer) || isAnySent(changing, rerun.after);
  return !hasMoved;
}

/** Where the fault lay between conversations, it is enough that the text now changes behind what they share. */
function changesBehindSharedStart(faults: FaultInTurn[], { after }: Rerun): boolean {
  const example = faults[0]?.turn;
  if (!example || faults.some(({ turn }) => turn.parent)) return false;
  const [first, ...others] = after.filter(({ prompt }) => isSameAgent(example.prompt, prompt));
  return first !== undefined && others.some(({ prompt }) => !hasSameHead(first.prompt, prompt));
}

/** The sentences of the later tools and system prompts that are new, or are a version of the text that changed. */
function suspectSentences(laterTurns: Turn[], faults: FaultInTurn[], changing: Sentence[]): Sentence[] {
  const headsOf = (turns: Turn[]): Sentence[] =>
    sentencesIn(distinctBlocks(turns, ({ tools, system }) => [...tools, ...system]));
  const faulty = faults.map(({ turn }) => turn);
  const changingForms = new Set(changing.map(({ form }) => form));
  const knownForms = new Set(headsOf(faulty).map(({ form }) => form));
  const newOrChanging = headsOf(laterTurns).filter(({ form }) => changingForms.has(form) || !knownForms.has(form));
  // A fixed sentence may share its form with a changing one, as one numbered rule does with another.
  const unchanging = subtract(headsOf(faulty.slice(-1)), changing);
  return subtract(newOrChanging, unchanging);
}

function isInPrefix(change: SentenceChange, head: Sentence[]): boolean {
  const changing = sentencesOn(change);
  const forms = new Set(changing.map(({ form }) => form));
  // A prompt that now explains both modes has nothing left to switch.
  const isChoice = change.removed.length > 0 && change.added.length > 0 && forms.size > 1;
  if (isChoice && !subtract(changing, head).length) return false;
  if (!changedValues(change).some(isClock)) return head.some(({ form }) => forms.has(form));
  // The clock may have another label now, and the sentence may name fixed times beside it.
  const isFixed = ({ text }: SentenceValue): boolean =>
    [change.removed, change.added].every((side) => side.some((sentence) => sentence.text.includes(text)));
  return valuesIn(head).some((value) => isClock(value) && !isFixed(value));
}

function isNewId(change: SentenceChange): boolean {
  const values = changedValues(change);
  return values.length > 0 && values.every(({ kind }) => kind === 'id');
}

function wasOnEachQuestion(faults: FaultInTurn[], before: Turn[]): boolean {
  const faulty = new Set(faults.map(({ turn }) => turn));
  const [example] = faulty;
  const isOwnQuestion = (turn: Turn): boolean =>
    example !== undefined && turn.parent !== null && isAsking(turn) && isSameAgent(example.prompt, turn.prompt);
  return before.filter(isOwnQuestion).every((turn) => faulty.has(turn));
}

function isAnySent(sentences: Sentence[], turns: Turn[]): boolean {
  const sent = sentencesSent(turns).map(({ form }) => ` ${form} `);
  return sentences.some(({ form }) => sent.some((other) => other.includes(` ${form} `)));
}

function changedValues({ removed, added }: SentenceChange): SentenceValue[] {
  const old = new Set(valuesIn(removed).map(({ text }) => text));
  return valuesIn(added).filter(({ text }) => !old.has(text));
}

function valuesIn(sentences: Sentence[]): SentenceValue[] {
  return sentences.flatMap(({ values }) => values);
}

function isClock({ kind }: SentenceValue): boolean {
  return kind === 'clock';
}
