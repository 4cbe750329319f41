import { judge, runsNeeded } from '../core/compare/judge';
import { hasNoBills } from '../core/compare/unbilled';
import type { Finding } from '../core/findings/findings';
import type { CauseId } from '../core/model/evidence';
import type { Loss } from '../core/model/loss';
import type { Outcome } from '../core/model/outcome';
import { CannotTry } from '../trial/cannot-try';
import type { TrialOptions } from '../trial/options';
import { planOf, requireConsent } from '../trial/consent';
import type { TrialPlan } from '../trial/plan';
import type { Program } from '../trial/program';
import { failureOfCheck } from '../trial/project/standards';
import { Trial, type TrialRun } from '../trial/trial';
import { capturedRun, chosenFindings, programWith } from './fixing/subject';
import type { ProblemOptions } from './options';
import { openSession } from './session';

export interface VerifyOptions extends ProblemOptions, TrialOptions {
  /** What the edit takes from the model on purpose. Any other loss still fails. */
  loss?: Loss['kind'];
}

/** The output of `verify --json`. */
export interface Verification {
  version: 1;
  finding: { id: string; cause: CauseId; title: string };
  state: Outcome['state'];
  passed: boolean;
  message: string;
  outcome: Outcome;
  runs: number;
}

const LOSSES: Record<Loss['kind'], string> = {
  'time-of-day': 'The model no longer knows the time of day.',
  updates: 'The model no longer sees the value change within a conversation.',
  history: 'The model gets fewer old messages on some requests.',
  text: 'The model no longer gets the text that changed.',
};

/** Replays the captured program on the present code, and judges one finding. Rejects with `CannotTry` if it cannot. */
export async function verify(logs: string[], options: VerifyOptions = {}): Promise<Verification> {
  const { finding, program, capture, plan } = await prepare(logs, options);
  await requireConsent(plan, options);
  const loss = options.loss && { kind: options.loss, message: LOSSES[options.loss] };
  const trial = new Trial(program, { ...options, mostRuns: plan.mostRuns, prices: capture.session.prices });
  const edited: TrialRun[] = [];
  let outcome: Outcome;
  try {
    do {
      const run = await trial.run(new Map(), 'edit');
      rejectUndriven(run, program);
      edited.push(run);
      outcome = judge({
        finding,
        baselines: [capture],
        edited,
        loss,
        isControlled: false,
        isScripted: hasNoBills(capture.session),
      });
    } while (trial.runsLeft > 0 && mayBeProven(outcome));
    const failure = isProven(outcome) && options.check !== undefined && (await failureOfCheck(trial, options));
    if (failure) outcome = { ...outcome, state: 'crashed', message: failure };
  } finally {
    trial.dispose();
  }
  const { id, cause, title } = finding;
  const { state, message } = outcome;
  const passed = isProven(outcome);
  return { version: 1, finding: { id, cause, title }, state, passed, message, outcome, runs: edited.length };
}

/** What `verify` would run. It runs nothing. */
export async function verifyPlan(logs: string[], options: VerifyOptions = {}): Promise<TrialPlan> {
  return (await prepare(logs, options)).plan;
}

export function isProven({ state }: Outcome): boolean {
  return state === 'proven' || state === 'proven-with-loss';
}

/** Whether more runs are worth making. */
export function mayBeProven(outcome: Outcome): boolean {
  return isProven(outcome) || outcome.state === 'not-proven';
}

interface Prepared {
  finding: Finding;
  program: Program;
  capture: ReturnType<typeof capturedRun>;
  plan: TrialPlan;
}

async function prepare(logs: string[], options: VerifyOptions): Promise<Prepared> {
  const session = await openSession(logs, options);
  const finding = chosenFindings(session, options)[0] ?? session.findings()[0];
  if (!finding) throw new CannotTry('The log has no finding, so there is nothing to verify.');
  const program = await programWith(finding, session, options);
  const capture = capturedRun(program, session);
  const checks = options.check === undefined ? [] : [options.check];
  return { finding, program, capture, plan: planOf(program, checks, runsNeeded(finding, capture, false), options) };
}

/** A program that sends nothing and does not crash was not reached by the recording, whatever its code is now. */
function rejectUndriven({ session, failure, hasCrashed }: TrialRun, { recording }: Program): void {
  if (session.turns().length > 0 || hasCrashed || recording.inputs.length > 0) return;
  throw new CannotTry(failure ?? 'The program sent no request.', 'cannot-drive');
}
