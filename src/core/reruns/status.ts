// What later runs show of one fault.
import { isSameAgent } from '../lineage/purpose';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import { hasSameHead } from '../model/prompt';
import type { Strike } from '../reminders/strikes';
import type { Turn } from '../turns/turn';
import { isBeyondChance, isRandom, type Baseline } from './chance';
import { changesOf, sidesOf, type Sides } from './changing';
import { isAsking, isQuestion } from './counterparts';
import { headOf, launchOf, sentencesSent, type Rerun } from './rerun';
import { subtract, type Sentence } from './sentences';

/**
 * `not-reached`: no request could have shown the fault. `did-not-recur`: some could and none did, but nothing shows
 * that the code is the reason.
 */
export type Status = 'cured' | 'remaining' | 'not-reached' | 'did-not-recur';

/** Each group is one fault that shows under several names. */
const KINDRED: CauseId[][] = [
  ['history-trimmed', 'history-rewritten'],
  ['tools-reordered', 'tool-set-changed'],
];

/** The share of its history that a request keeps at most, where a window trims in steps. */
const DEEP_CUT = 0.75;
const CUTS: CauseId[] = ['history-trimmed', 'history-rewritten'];

/** The requests show whether changing text has left the prefix. For the rest, a lint warning outweighs a clean run. */
export function heedsLint(cause: CauseId): boolean {
  return !['dynamic-value', 'system-changed', 'tool-edited'].includes(cause);
}

/** `reruns` are the later runs, each paired with the first of the `baselines`, which must have the fault. */
export function statusOf(baselines: Baseline[], reruns: Rerun[]): Status {
  const faults = baselines[0]?.faults ?? [];
  const statuses = reruns.map((rerun) => statusInRun(faults, rerun));
  if (statuses.includes('remaining')) return 'remaining';
  if (statuses.includes('did-not-recur')) return 'did-not-recur';
  const clean = reruns.filter((_, i) => statuses[i] === 'cured').map(({ after }) => after);
  if (!clean.length) return 'not-reached';
  const mayBeChance = faults.every(({ fault }) => isRandom(fault.cause));
  return mayBeChance && !isBeyondChance(baselines, clean) ? 'did-not-recur' : 'cured';
}

/** The turns of the later run that have the fault, under its own name or another. */
export function recurrences(faults: Strike[], { after, pairs }: Rerun): Turn[] {
  const ids = new Set(faults.map(({ fault }) => `${fault.cause} ${fault.key}`));
  const forms = new Set(
    changesOf(faults)
      .flatMap(sentencesOn)
      .map(({ form }) => form),
  );
  const originals = new Map(faults.map((original) => [pairs.get(original.turn), original]));
  // The first request after an edit differs from the run before it, where one log holds both.
  const own = new Set(after);
  const compared = after.filter(({ sibling }) => !sibling || own.has(sibling));
  return compared.filter((turn) =>
    turn.faults.some((fault) => {
      const original = originals.get(turn);
      return (
        ids.has(`${fault.cause} ${fault.key}`) ||
        (original !== undefined && isRenamed(fault, original)) ||
        isSameTextElsewhere(fault, turn, forms)
      );
    }),
  );
}

function statusInRun(faults: Strike[], rerun: Rerun): Status {
  const recurring = recurrences(faults, rerun);
  if (recurring.length) return isCutInSteps(faults, recurring, rerun.after) ? 'cured' : 'remaining';
  const witnesses = witnessesOf(faults, rerun);
  if (!witnesses.length || hasLeftRecording(faults, rerun)) return 'not-reached';
  return hasOnlyHeldStill(faults, witnesses, rerun) ? 'did-not-recur' : 'cured';
}

function isRenamed(fault: Fault, original: Strike): boolean {
  const wasThere = original.turn.faults.some(({ cause }) => cause === fault.cause);
  return !wasThere && KINDRED.some((causes) => causes.includes(fault.cause) && causes.includes(original.fault.cause));
}

/** Text that changes in or after the last question is where it belongs, even if it is not stored. */
function isSameTextElsewhere({ cause, change, block }: Fault, { parent }: Turn, forms: Set<string>): boolean {
  if (!change || !forms.size || cause === 'reminder-dropped') return false;
  if (block && parent) {
    const { messages } = parent.prompt;
    const lastReply = messages.take(messages.findLastIndex(isQuestion) + 1).lastReply;
    if (lastReply >= 0 && messages.slice(lastReply + 1).some(({ path }) => path === block)) return false;
    if (lastReply < 0 && !parent.parent) return false;
  }
  return sentencesOn(sidesOf(change)).some(({ form }) => [...forms].some((own) => ` ${form} `.includes(` ${own} `)));
}

/** No history can grow for ever, so the cure for cutting it on each turn is to cut it rarely, with hits in between. */
function isCutInSteps(faults: Strike[], cuts: Turn[], after: Turn[]): boolean {
  if (!faults.every(({ fault }) => CUTS.includes(fault.cause)) || 2 * cuts.length > faults.length) return false;
  const isCut = new Set(cuts);
  const previousQuestion = (turn: Turn): Turn | null => {
    let previous = turn.parent;
    while (previous && !isAsking(previous) && !isCut.has(previous)) previous = previous.parent;
    return previous;
  };
  const afterCuts = after.filter((turn) => {
    const previous = previousQuestion(turn);
    return isAsking(turn) && previous !== null && isCut.has(previous);
  });
  if (afterCuts.length) return !afterCuts.some((turn) => isCut.has(turn));
  // The run ends with its cut. A window that slides keeps its size, and one that steps makes room.
  return cuts.every(({ prompt, parent }) => prompt.messages.length <= DEEP_CUT * (parent?.prompt.messages.length ?? 0));
}

/** The later turns on which the fault would have shown. */
function witnessesOf(faults: Strike[], { after, pairs }: Rerun): Turn[] {
  const [example] = faults;
  if (!example) return [];
  const depth = depthOf(example.turn);
  const canShow = (turn: Turn): boolean => {
    if (turn.verdict === 'failed' || turn.faults[0]?.cause === 'below-minimum') return false;
    return turn.parent !== null || (depth === 0 && turn.split.read > 0);
  };
  const repeats = faults.map(({ turn }) => pairs.get(turn)).filter((turn) => turn !== undefined);
  if (repeats.some(canShow)) return repeats.filter(canShow);
  return after.filter(
    (turn) => canShow(turn) && isSameAgent(example.turn.prompt, turn.prompt) && depthOf(turn) >= depth,
  );
}

/** Whether a replay never sent a request that had the fault. The cure for a fork is another request. */
function hasLeftRecording(faults: Strike[], { pairs, isReplay }: Rerun): boolean {
  const replayed = new Set([...pairs.keys()].map(launchOf));
  const isSkipped = ({ turn, fault }: Strike): boolean => {
    if (turn.call.failed || fault.cause === 'unsafe-fork' || pairs.has(turn)) return false;
    return !replayed.size || replayed.has(launchOf(turn));
  };
  return isReplay && faults.some(isSkipped);
}

/** Whether the changing text is still in the prefix, or is a section that stayed empty. */
function hasOnlyHeldStill(faults: Strike[], witnesses: Turn[], rerun: Rerun): boolean {
  const changes = changesOf(faults);
  if (!changes.length) return false;
  // Between conversations, it is enough that the text now changes behind what they share.
  const [first, ...others] = rerun.after.filter(
    ({ prompt }) => witnesses[0] && isSameAgent(witnesses[0].prompt, prompt),
  );
  const stillChanges = others.some(({ prompt }) => first && !hasSameHead(first.prompt, prompt));
  if (stillChanges && faults.every(({ turn }) => !turn.parent)) return false;

  const original = faults.at(-1)?.turn;
  const fixed = subtract(original ? headOf(original.prompt) : [], changes.flatMap(sentencesOn));
  const heads = new Map(witnesses.map(({ epoch, prompt }) => [`${epoch.tools} ${epoch.system}`, prompt]));
  const stuck = changes.filter((change) => {
    return [...heads.values()].some((prompt) => isInPrefix(change, subtract(headOf(prompt), fixed)));
  });
  if (stuck.length) return !stuck.every(isNewId) || !wasNewOnEachQuestion(faults, rerun.before);
  if (faults.every(({ fault }) => fault.cause === 'dynamic-value')) return false;
  const sent = sentencesSent(rerun.after).map(({ form }) => ` ${form} `);
  const isSent = ({ form }: Sentence): boolean => sent.some((other) => other.includes(` ${form} `));
  const hasPointer = [...heads.values()].some((prompt) => subtract(headOf(prompt), fixed).length > 0);
  return !changes.flatMap(sentencesOn).some(isSent) && !(hasPointer && rerun.pairs.size > 0);
}

/** `head` is what the later tools and system prompt have besides the text that never changed. */
function isInPrefix({ removed, added }: Sides, head: Sentence[]): boolean {
  const changing = [...removed, ...added];
  // A prompt that now explains both modes has nothing left to switch.
  const isChoice = removed.length > 0 && added.length > 0 && new Set(changing.map(({ form }) => form)).size > 1;
  if (isChoice && !subtract(changing, head).length) return false;
  if (changing.some(hasClock)) return head.some(hasClock);
  return changing.some(({ form }) => head.some((sentence) => sentence.form === form));
}

function isNewId({ removed, added }: Sides): boolean {
  const old = new Set(removed.flatMap(({ values }) => values).map(({ text }) => text));
  const fresh = added.flatMap(({ values }) => values).filter(({ text }) => !old.has(text));
  return fresh.length > 0 && fresh.every(({ kind }) => kind === 'id');
}

/** An id that was new on each question, and now lasts, has been made stable. One that changed once may change again. */
function wasNewOnEachQuestion(faults: Strike[], before: Turn[]): boolean {
  const struck = new Set(faults.map(({ turn }) => turn));
  const [example] = struck;
  const questions = before.filter((turn) => turn.parent && isAsking(turn));
  return questions.every((turn) => struck.has(turn) || !example || !isSameAgent(example.prompt, turn.prompt));
}

function sentencesOn({ removed, added }: Sides): Sentence[] {
  return [...removed, ...added];
}

function hasClock({ values }: Sentence): boolean {
  return values.some(({ kind }) => kind === 'clock');
}

function depthOf(turn: Turn): number {
  let depth = 0;
  for (let above = turn.parent; above; above = above.parent) depth++;
  return depth;
}
