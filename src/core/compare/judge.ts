// The verdict of a trial: what the runs of an edited program show about one finding.
import { percent, plural, quote } from '../base/format';
import { asText } from '../base/json';
import { skeleton } from '../diff/dynamic';
import { findingsOf, isSameFinding, occurrencesOf, type Finding } from '../findings/findings';
import { holesIn } from '../gate/gate';
import type { Loss } from '../model/loss';
import type { Outcome } from '../model/outcome';
import { blocksOf } from '../model/prompt';
import { isRandom, runsToSettle, type Baseline } from '../reruns/luck';
import type { MissingText } from '../reruns/missing-text';
import { describeMissingText, missingTextIn } from '../reruns/missing';
import { recurrences } from '../reruns/recurrence';
import { rerunOf, type Rerun } from '../reruns/rerun';
import { statusOf, type FindingStatus } from '../reruns/status';
import { missingTools } from '../reruns/tools';
import type { Session } from '../session';
import type { Turn } from '../turns/turn';
import { departureIn, newToolFailures, refusalIn } from './breakage';
import { withinLoss } from './losses';
import { leakedText } from './privacy';
import { runCost, savingOf } from './run-cost';
import { changedSettings } from './settings';
import { withoutBills } from './unbilled';

/** One run of a program. */
export interface JudgedRun {
  session: Session;
  /** How the program failed, as a sentence. */
  failure?: string;
}

export interface TrialRuns {
  finding: Finding;
  /** Control runs of the unedited code, or else the capture alone. */
  baselines: JudgedRun[];
  edited: JudgedRun[];
  loss?: Loss;
  /** The baselines ran as the edited code did: offline, and in the same scratch copy. */
  isControlled: boolean;
  /** The capture has no bill, as when its replies are the offline provider's one-liners. */
  isScripted?: boolean;
}

/** A run of the unedited code, estimated as if it had no bills. */
interface Control extends Baseline {
  run: JudgedRun;
  findings: Finding[];
}

/** What the runs show, before it is weighed. */
interface Observed {
  trial: TrialRuns;
  control: Control;
  reruns: Rerun[];
  status: FindingStatus;
  /** What the model no longer gets, beyond the loss that the edit declares. */
  missing: string[];
  /** What it no longer gets within that loss. */
  declared: MissingText[];
  /** Settings and tools that differ, and text in the wrong conversation. */
  sideEffects: string[];
  hasNoEffect: boolean;
  saving: number;
}

type TrialVerdict = Pick<Outcome, 'state' | 'message'>;

/** Two estimates of the same requests differ by this much, since a clock's digits are not always as many tokens. */
const COST_NOISE = 0.002;

/** In tokens. A fault that loses less on every turn cannot show what its cure saves. */
const SHORT_HISTORY = 500;
/** The share of such a conversation's cost that a reminder's own words may add. */
const COST_OF_TAGS = 0.05;

/** In order: the first that objects decides. */
const CHECKS: ((observed: Observed) => TrialVerdict | undefined)[] = [
  checkRuns,
  checkBaseline,
  checkFinding,
  checkText,
  checkCost,
  checkEvidence,
];
const LONGEST_QUOTE = 120;

export function judge(trial: TrialRuns): Outcome {
  const { finding, edited, loss } = trial;
  const controls = trial.baselines.map((run) => controlOf(finding, run));
  const control = controls.find(({ faults }) => faults.length > 0) ?? controls[0];
  if (!control || !edited.length) throw new Error('A verdict needs a run before the edit and one after it.');
  const reruns = edited.map(({ session }) => {
    const logged = { before: control.run.session.turns(), after: session.turns() };
    return { ...rerunOf(control.turns, withoutBills(session), logged), isReplay: true };
  });
  const missingText = reruns.flatMap(missingTextIn);
  const isDeclared = withinLoss(loss, control.faults);
  const declared = missingText.filter(isDeclared);
  const undeclared = missingText.filter((text) => !isDeclared(text));
  const observed: Observed = {
    trial,
    control,
    reruns,
    status: statusOf(
      [control, ...controls.filter((other) => other !== control)],
      reruns.map((rerun) => ({ ...rerun, showsDeclaredLoss: declared.length > 0 })),
    ),
    missing: [...new Set(reruns.flatMap(missingTools)), ...describeMissingText(undeclared)],
    declared,
    sideEffects: reruns.flatMap((rerun) => sideEffectsIn(rerun, finding)),
    hasNoEffect: reruns.every(isUnchanged) && !missingText.length,
    saving: savingOf(
      controls.map(({ turns }) => turns),
      reruns.map(({ after }) => after),
    ),
  };
  // The figures are those of a run that still has the fault, if one does.
  const shown = reruns.find((rerun) => recurrences(control.faults, rerun).length > 0) ?? reruns[0];
  const after = shown?.after ?? [];
  return {
    ...verdictOn(observed),
    before: runCost(
      control.turns,
      control.faults.map(({ turn }) => turn),
    ),
    after: runCost(after, shown ? recurrences(control.faults, shown) : []),
    saving: observed.saving,
    missing: [...observed.missing, ...describeMissingText(declared)],
    otherFindings: otherFindings(finding, after, controls),
    hasNoEffect: observed.hasNoEffect,
    ...(isTooShort(observed) && { isTooShort: true }),
  };
}

/** Whether a run has the finding, by the estimate that a verdict rests on. */
export function showsFinding(finding: Finding, run: JudgedRun): boolean {
  return controlOf(finding, run).faults.length > 0;
}

/** How many runs of the edited code a verdict needs. With `isControlled` it needs as many controls. */
export function runsNeeded(finding: Finding, capture: JudgedRun, isControlled: boolean): number {
  return isRandom(finding.cause) ? runsToSettle(controlOf(finding, capture), isControlled) : 1;
}

function controlOf(finding: Finding, run: JudgedRun): Control {
  const turns = withoutBills(run.session);
  const findings = findingsOf(turns);
  const faults = findings.filter((other) => isSameFinding(finding, other)).flatMap((own) => occurrencesOf(own, turns));
  return { run, turns, findings, faults };
}

function verdictOn(observed: Observed): TrialVerdict {
  for (const check of CHECKS) {
    const verdict = check(observed);
    if (verdict) return verdict;
  }
  const { loss } = observed.trial;
  const gain = describeGain(observed);
  // A short run may not show a loss that the edit is known to have.
  if (loss && (observed.declared.length || loss.kind !== 'text')) {
    return { state: 'proven-with-loss', message: `${gain} ${loss.message}` };
  }
  return { state: 'proven', message: `${gain} The model gets all that it got before.` };
}

function describeGain({ control, reruns, saving }: Observed): string {
  const cuts = mostRecurrences(control, reruns);
  const cure = cuts
    ? `The history is cut on ${plural(cuts, 'request')} in place of ${control.faults.length}`
    : 'The finding is gone';
  if (saving > COST_NOISE) return `${cure}, and the input costs ${percent(saving)} less.`;
  if (saving >= -COST_NOISE) return `${cure}, and the input costs the same.`;
  return `${cure}. The scripted conversation is too short to show a saving: the input costs ${extraCost(saving)} more here, and the saving grows with the history.`;
}

/** On how many requests the worst of the edited runs has the fault. */
function mostRecurrences(control: Control, reruns: Rerun[]): number {
  return Math.max(...reruns.map((rerun) => recurrences(control.faults, rerun).length));
}

/** A negative saving as a percentage. It is never rounded to nothing. */
function extraCost(saving: number): string {
  return `${Math.max(1, Math.round(-100 * saving))}%`;
}

function checkRuns({ trial, control, reruns }: Observed): TrialVerdict | undefined {
  const failure = trial.edited.find((run) => run.failure && run.failure !== control.run.failure)?.failure;
  // Against a capture, a tool may fail only because a trial has no network.
  const failedCalls = trial.isControlled ? Math.max(...reruns.map(newToolFailures)) : 0;
  const reasons = [
    ...reruns.map(refusalIn),
    failure,
    ...reruns.map(departureIn),
    failedCalls ? `${plural(failedCalls, 'tool call')} failed that did not without the edit.` : undefined,
  ];
  const message = reasons.find((reason) => reason !== undefined);
  return message ? { state: 'crashed', message } : undefined;
}

function checkBaseline({ trial, control }: Observed): TrialVerdict | undefined {
  const [unreadPart] = holesIn([control.run, ...trial.edited].flatMap(({ session }) => session.skipped));
  if (unreadPart) return { state: 'not-proven', message: unreadPart };
  if (control.faults.length) return undefined;
  const message = trial.isControlled
    ? 'The unedited code did not show the finding in a replay, so there is nothing to compare with.'
    : 'Only the provider’s bill shows this finding, and a replay has no bill.';
  return { state: 'not-proven', message };
}

function checkFinding({ status, hasNoEffect, control, reruns }: Observed): TrialVerdict | undefined {
  if (hasNoEffect) {
    const message = 'The edit had no effect on the requests. If the program has to be built, build it first.';
    return { state: status === 'remaining' ? 'still-misses' : 'not-proven', message };
  }
  if (status !== 'remaining') return undefined;
  const left = mostRecurrences(control, reruns);
  const message = `The finding still shows on ${plural(left, 'request')}. Before, it showed on ${control.faults.length}.`;
  return { state: 'still-misses', message };
}

function checkText({ missing, sideEffects }: Observed): TrialVerdict | undefined {
  const [text] = missing;
  if (text) {
    const more = missing.length > 1 ? `, and ${missing.length - 1} more` : '';
    return { state: 'loses-text', message: `The model no longer gets ${quote(text, LONGEST_QUOTE)}${more}.` };
  }
  return sideEffects[0] ? { state: 'loses-text', message: `${sideEffects[0]}.` } : undefined;
}

/**
 * Whether a scripted conversation is too short to show a saving. The fault loses the history, which is tiny here, so
 * the reminder's own tags can cost as much as the cure saves.
 */
function isTooShort({ trial, control, saving }: Observed): boolean {
  const { cause, evidence } = trial.finding;
  if (!trial.isScripted) return false;
  if ((cause !== 'dynamic-value' && cause !== 'system-changed') || evidence.layer !== 'system') return false;
  const hasHistory = control.faults.some(({ turn }) => turn.prompt.messages.lastReply >= 0);
  const mostLost = Math.max(...control.faults.map(({ turn }) => turn.lost));
  return hasHistory && mostLost < SHORT_HISTORY && saving > -COST_OF_TAGS && saving < COST_OF_TAGS;
}

function checkCost(observed: Observed): TrialVerdict | undefined {
  const { saving } = observed;
  if (saving >= -COST_NOISE || isTooShort(observed)) return undefined;
  return { state: 'costs-more', message: `The input costs ${extraCost(saving)} more.` };
}

function checkEvidence({ trial, status }: Observed): TrialVerdict | undefined {
  if (status === 'cured') return undefined;
  if (status === 'not-reached') {
    return { state: 'not-proven', message: 'The edited program sent no cached request that could show the finding.' };
  }
  const message = isRandom(trial.finding.cause)
    ? 'The finding did not recur, but it was so rare before that this may be chance. Capture a longer run.'
    : 'The finding did not recur, but nothing shows that the text which changed has left the prefix.';
  return { state: 'not-proven', message };
}

function sideEffectsIn(rerun: Rerun, { cause, evidence }: Finding): string[] {
  // A fork is mended by sending its parent's text.
  const leaked = cause === 'unsafe-fork' ? [] : leakedText(rerun);
  return [
    ...leaked.map(({ shown }) => `A conversation now gets text from another: ${quote(shown, LONGEST_QUOTE)}`),
    ...changedSettings(rerun, evidence),
  ];
}

/** Whether each request is the same as before, but for clocks, ids and numbers. */
function isUnchanged({ before, pairs }: Rerun): boolean {
  const outline = ({ prompt }: Turn): string => {
    const blocks = blocksOf(prompt).map(({ content, mark }) => [
      content.role,
      content.value,
      mark ? { ...mark } : null,
    ]);
    return skeleton(asText([blocks, prompt.params.map(({ value }) => value)])) + JSON.stringify(prompt.caching);
  };
  const faultsOf = ({ faults }: Turn): string => faults.map(({ cause }) => cause).join();
  const isSame = (turn: Turn, repeat: Turn): boolean =>
    faultsOf(turn) === faultsOf(repeat) && outline(turn) === outline(repeat);
  return before.length > 0 && pairs.size > 0 && [...pairs].every(([turn, repeat]) => isSame(turn, repeat));
}

function otherFindings(finding: Finding, turns: Turn[], controls: Control[]): Outcome['otherFindings'] {
  const known = controls.flatMap(({ findings }) => findings);
  return findingsOf(turns)
    .filter((other) => !isSameFinding(finding, other))
    .map((other) => ({
      cause: other.cause,
      title: other.title,
      isNew: !known.some((old) => isSameFinding(old, other)),
    }));
}
