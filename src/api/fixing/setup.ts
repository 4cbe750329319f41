// Plans a search for edits, and starts it once the user agrees.
import { runsNeeded } from '../../core/compare/judge';
import type { Finding } from '../../core/findings/findings';
import type { Session } from '../../core/session';
import type { RemedyOptions } from '../../source/site';
import type { TrialOptions } from '../../trial/options';
import { planOf, requireConsent } from '../../trial/consent';
import type { TrialPlan } from '../../trial/plan';
import { Standards } from '../../trial/project/standards';
import { Trial } from '../../trial/trial';
import type { ProblemOptions } from '../options';
import { NO_EDITS, type Drafts } from './draft';
import { Search } from './search';
import { capturedRun, programWith } from './subject';

export type Findings = [Finding, ...Finding[]];

export interface PreparedSearch {
  session: Session;
  findings: Findings;
  drafts: Drafts;
  plan: TrialPlan;
  /** Asks for consent, and removes the scratch copy however the work ends. */
  withSearch: (work: (search: Search) => Promise<void>) => Promise<void>;
}

/** An edit runs alone, and then perhaps with a partner. */
const RUNS_FOR_AN_EDIT = 2;
/** The dye run, and a spare for a partner's. */
const DYE_RUNS = 2;

export async function prepareSearch(
  drafts: Drafts,
  session: Session,
  findings: Findings,
  options: ProblemOptions & TrialOptions & RemedyOptions & { edits?: string[] },
): Promise<PreparedSearch> {
  const program = await programWith(findings[0], session, options);
  const capture = capturedRun(program, session);
  let mostRuns = 0;
  for (const finding of findings) {
    const edits = options.edits?.length ?? drafts.candidates(NO_EDITS, finding, options).fixes.length;
    mostRuns += runsNeeded(finding, capture, true) * (1 + RUNS_FOR_AN_EDIT * edits) + DYE_RUNS;
  }
  const standards = new Standards(program, options);
  const plan = planOf(program, standards.commands(), mostRuns, options);

  async function withSearch(work: (search: Search) => Promise<void>): Promise<void> {
    await requireConsent(plan, options);
    const trial = new Trial(program, { ...options, mostRuns, prices: session.prices });
    try {
      await work(new Search(trial, drafts, standards, capture));
    } finally {
      trial.dispose();
    }
  }
  return { session, findings, drafts, plan, withSearch };
}
