// Whether a run without a fault shows that the fault is gone, or was only lucky.
import { isSameAgent } from '../lineage/purpose';
import type { CauseId } from '../model/evidence';
import { isLiftable, type Strike } from '../reminders/strikes';
import type { Turn } from '../turns/turn';
import { hasTicked, stoppedClocks, timesIn } from './clocks';
import { isQuestion, newestOf } from './counterparts';
import { codeChange, isBeyondLuck, MAY_BE_LUCK, pointsToEdit, showsCure } from './luck';
import { missingTools, sentencesSent, type Rerun } from './missing';
import { otherNumbers } from './numbers';
import { sentencesIn, sidesOf, versionsOf, type Sentence } from './sentences';
import { superseded } from './superseded';
import { Wording } from './wording';

/**
 * `held`: the value is still in the prefix, and stayed the same where it would have changed. `edited` and `outlasted`:
 * a fault that luck could hide did not recur, and the requests point to the edit, or are too many for luck.
 */
const CURES = ['gone', 'held', 'edited', 'outlasted'] as const;

export type Proof =
  | (typeof CURES)[number]
  | 'same-code'
  | 'may-be-luck'
  | 'still-in-prefix'
  | 'moved-in-prefix'
  | 'never-sent'
  | 'not-reached'
  | 'left-recording';

/** The last strikes of a fault speak for the rest. */
const MOST_STRIKES = 20;
const MOST_REPEATS = 3;
const MOST_CLOCK_TURNS = 20;

/** The requests show whether changing text has left the prefix. For the rest, a lint warning outweighs a clean run. */
export function heedsLint(cause: CauseId): boolean {
  return !['dynamic-value', 'system-changed', 'tool-edited'].includes(cause);
}

export function isCure(proof: Proof): boolean {
  return CURES.some((cure) => cure === proof);
}

export function proofOf(strikes: Strike[], rerun: Rerun): Proof {
  const witnesses = witnessesOf(strikes, rerun);
  if (!witnesses.length) return 'not-reached';
  if (hasLeftRecording(strikes, rerun)) return 'left-recording';
  const proof = proofInTraffic(strikes, witnesses, rerun);
  if (proof !== 'gone' && proof !== 'held') return proof;
  const code = codeChange(strikes, witnesses);
  const mayBeLuck = strikes.every(({ fault }) => MAY_BE_LUCK.includes(fault.cause));
  if (code !== 'same' && !mayBeLuck) return proof;
  // A variable of the environment can mend a fault too, where the requests show how.
  const hasMoved = proof === 'gone' && strikes.some(({ fault }) => isLiftable(fault)) && isStillSent(strikes, rerun);
  if (hasMoved || showsCure(strikes, rerun.before, witnesses)) return proof;
  if (code === 'same') return 'same-code';
  if (code === 'edited' && pointsToEdit(strikes, rerun, witnesses)) return 'edited';
  return isBeyondLuck(strikes, rerun) ? 'outlasted' : 'may-be-luck';
}

/** Whether a replay never sent a request that had the fault. The cure for a fork is another request. */
function hasLeftRecording(strikes: Strike[], { pairs, isReplay }: Rerun): boolean {
  const launchOf = ({ call }: Turn): number | undefined => call.exchange.launch?.time;
  const replayed = new Set([...pairs.keys()].map(launchOf));
  const isSkipped = ({ turn, fault }: Strike): boolean =>
    !turn.call.failed &&
    fault.cause !== 'unsafe-fork' &&
    !pairs.has(turn) &&
    (!replayed.size || replayed.has(launchOf(turn)));
  return isReplay && strikes.some(isSkipped);
}

function proofInTraffic(all: Strike[], witnesses: Turn[], rerun: Rerun): Proof {
  const strikes = all.filter(({ fault }) => isLiftable(fault)).slice(-MOST_STRIKES);
  if (isChangingElsewhere(strikes, witnesses)) return 'moved-in-prefix';
  const heads = [...new Map(witnesses.map((turn) => [headId(turn), turn])).values()].slice(0, MOST_STRIKES);
  const stuck = strikes.filter((strike) => heads.some((turn) => isInPrefix(strike, turn)));
  if (!stuck.length) return hasUnseenSection(strikes, heads, rerun) ? 'never-sent' : 'gone';
  // Between conversations, it is enough that the text now stands behind what they share.
  const isBehind = stuck.every(({ turn }) => !turn.parent) && new Set(rerun.after.map(headId)).size > 1;
  if (isBehind) return 'gone';
  const struck = new Set(all.map(({ turn }) => turn));
  const spared = rerun.before.filter(
    (turn) =>
      turn.parent &&
      !struck.has(turn) &&
      newestOf(turn.prompt).some(isQuestion) &&
      stuck.some((strike) => isSameAgent(strike.turn.prompt, turn.prompt)),
  );
  return stuck.every((strike) => witnesses.some((turn) => isHeld(strike, spared, turn))) ? 'held' : 'still-in-prefix';
}

/** Whether the model still gets the text or the tools that a fault was about. */
export function isStillSent(strikes: Strike[], rerun: Rerun): boolean {
  const tools = new Set(strikes.flatMap(({ fault }) => fault.tools ?? []));
  if (missingTools(rerun).some((name) => tools.has(name))) return false;
  const changing = strikes.slice(-MOST_STRIKES).flatMap((strike) => versionsOf(strike).flat());
  if (!changing.length) return true;
  if (superseded(strikes.slice(-MOST_STRIKES), rerun.pairs).length) return false;
  // This runs on each update of a live log, so it reads a few requests and not all, as a comparison does.
  const own = new Set(changing.map(({ masked }) => masked));
  const stopped = stoppedClocks(rerun.before.slice(0, MOST_CLOCK_TURNS), rerun.after.slice(0, MOST_CLOCK_TURNS));
  const frozen = otherNumbers(rerun, MOST_CLOCK_TURNS).flatMap(({ how, before }) => (how === 'frozen' ? before : []));
  if ([...stopped, ...frozen].some(({ masked }) => own.has(masked))) return false;
  const repeated = strikes.filter(({ turn }) => rerun.pairs.has(turn)).slice(-MOST_REPEATS);
  const isKept = (strike: Strike): boolean => {
    const later = rerun.pairs.get(strike.turn);
    const wording = new Wording(later ? sentencesSent([later]) : [], []);
    return versionsOf(strike)[1].every((sentence) => wording.says(sentence));
  };
  return repeated.length ? repeated.every(isKept) : isAnySent(changing, rerun);
}

/** The later turns on which the fault would have shown. */
function witnessesOf(strikes: Strike[], { after, pairs }: Rerun): Turn[] {
  const [example] = strikes;
  if (!example) return [];
  const least = strikes.slice(-100).reduce((depth, { turn }) => Math.min(depth, depthOf(turn)), Infinity);
  const canShow = ({ verdict, faults, parent, split }: Turn): boolean =>
    verdict !== 'failed' && faults[0]?.cause !== 'below-minimum' && (parent !== null || (!least && split.read > 0));
  const repeats = strikes.flatMap(({ turn }) => pairs.get(turn) ?? []).filter(canShow);
  if (repeats.length) return repeats;
  return after.filter(
    (turn) => canShow(turn) && depthOf(turn) >= least && isSameAgent(example.turn.prompt, turn.prompt),
  );
}

/** The history is part of the prefix too, for text that is written into it anew on each request. So is any other layer. */
function isChangingElsewhere(strikes: Strike[], witnesses: Turn[]): boolean {
  const rewritten = witnesses
    .flatMap(({ faults }) => faults)
    .filter(
      ({ layer, cause }) =>
        cause !== 'reminder-dropped' && strikes.every(({ fault }) => fault.layer !== layer || layer === 'messages'),
    )
    .slice(-MOST_STRIKES)
    .flatMap(({ change }) => (change ? sidesOf(change).flat() : []));
  const wording = new Wording(rewritten, []);
  return strikes.flatMap((strike) => versionsOf(strike).flat()).some((sentence) => wording.says(sentence));
}

function isInPrefix(strike: Strike, later: Turn): boolean {
  const [old, fresh] = versionsOf(strike);
  const changing = [...old, ...fresh];
  const own = new Set(changing.map(({ words }) => words));
  const fixed = headOf(strike.turn).filter(({ words }) => !own.has(words));
  const head = new Wording(headOf(later), fixed);
  const found = changing.filter((sentence) => head.says(sentence));
  // A prompt that now explains both modes has nothing left to switch.
  const isChoice = old.length > 0 && fresh.length > 0 && new Set(changing.map(({ masked }) => masked)).size > 1;
  const words = new Set(headOf(later).map((sentence) => sentence.words));
  if (isChoice && changing.every((sentence) => words.has(sentence.words))) return false;
  const known = new Set(fixed.map((sentence) => sentence.words));
  const isReworded = changing.some(hasClock) && headOf(later).some((one) => hasClock(one) && !known.has(one.words));
  return found.length > 0 || isReworded;
}

/** A section may only have stayed empty. And in another chat, new text in the prefix may be that section again. */
function hasUnseenSection(strikes: Strike[], heads: Turn[], rerun: Rerun): boolean {
  const sections = strikes.filter(({ fault }) => fault.cause !== 'dynamic-value');
  const changing = sections.flatMap((strike) => versionsOf(strike).flat());
  if (!changing.length) return false;
  const earlier = new Set(rerun.before.map(headId));
  const known = new Set(sections.flatMap(({ turn }) => headOf(turn)).map(({ masked }) => masked));
  const isOtherChat = !sections.some(({ turn }) => rerun.pairs.has(turn));
  const isDoubtful = (turn: Turn): boolean =>
    earlier.has(headId(turn)) || (isOtherChat && headOf(turn).some(({ masked }) => !known.has(masked)));
  return heads.some(isDoubtful) && !isAnySent(changing, rerun);
}

function isAnySent(sentences: Sentence[], { after }: Rerun): boolean {
  const wording = new Wording(sentencesSent(after), []);
  return sentences.some((sentence) => wording.says(sentence));
}

/**
 * A clock must outlast its own tick, and an id must last for two requests. `spared` are the earlier questions on which
 * the value did not change. They tell a clock from the time of an event, which may well not happen again.
 */
function isHeld(strike: Strike, spared: Turn[], later: Turn): boolean {
  const [old, fresh] = versionsOf(strike).map((version) => version.flatMap(({ values }) => values));
  const changed = fresh?.filter(({ text }) => !old?.some((value) => value.text === text)) ?? [];
  if (strike.fault.cause !== 'dynamic-value' || !changed.length) return false;
  let first = later;
  while (first.parent && headId(first.parent) === headId(later)) first = first.parent;
  // The prompt may now have a coarser clock than it had.
  const known = new Set(headOf(strike.turn).map(({ words }) => words));
  const times = headOf(later)
    .filter(({ words }) => !known.has(words))
    .flatMap(timesIn);
  return changed.every((value) => {
    if (value.kind === 'id') return first !== later && !spared.length;
    const isClock =
      value.kind !== 'counter' && spared.every((turn) => !hasTicked(value.text, msBetween(turn.parent, turn)));
    return isClock && [value.text, ...times].every((time) => hasTicked(time, msBetween(first, later)));
  });
}

function msBetween(earlier: Turn | null, later: Turn): number {
  return (later.call.exchange.time ?? NaN) - (earlier?.call.exchange.time ?? NaN);
}

function hasClock({ values }: Sentence): boolean {
  return values.some(({ kind }) => kind === 'clock');
}

function headOf({ prompt }: Turn): Sentence[] {
  return sentencesIn([...prompt.tools, ...prompt.system]);
}

function headId({ epoch }: Turn): string {
  return `${epoch.tools} ${epoch.system}`;
}

function depthOf(turn: Turn): number {
  let depth = 0;
  for (let above = turn.parent; above; above = above.parent) depth++;
  return depth;
}
