// Tries the edits for a finding on the real program.
import { judge, runsNeeded, showsFinding, type JudgedRun } from '../../core/compare/judge';
import { hasNoBills, withoutBills } from '../../core/compare/unbilled';
import { findingsOf, type Finding } from '../../core/findings/findings';
import { excusedStartIn } from '../../core/findings/unshared-start';
import type { Evidence } from '../../core/model/evidence';
import type { Outcome } from '../../core/model/outcome';
import { dyeFor } from '../../source/fixes/reminder/dye';
import type { Fix, RemedyOptions } from '../../source/site';
import { CannotTry } from '../../trial/cannot-try';
import type { Standards } from '../../trial/project/standards';
import type { Trial } from '../../trial/trial';
import { isProven, mayBeProven } from '../verify';
import type { Candidates } from './candidates';
import { NO_EDITS, type EditDraft, type Drafts } from './draft';

/** Some code, and the runs that it has had. */
export interface Tested {
  draft: EditDraft;
  runs: JudgedRun[];
}

export interface Attempt extends Tested {
  outcome: Outcome;
}

/** Less than this share of the input's cost is not worth an edit. */
export const LEAST_SAVING = 0.01;
/** A marker, a reminder and a window may each pay only with the others. */
const LARGEST_BUNDLE = 3;
const PARTNERS_TRIED = 2;

export class Search {
  /** A bundle is often reached twice, as the partner of each of its edits. */
  private readonly runsByCode = new Map<string, JudgedRun[]>();

  constructor(
    private readonly trial: Trial,
    private readonly drafts: Drafts,
    private readonly standards: Standards,
    private readonly capture: JudgedRun,
  ) {}

  /** One run of the unedited code. It must keep to the recording, or no edit can be judged. */
  async control(): Promise<Tested> {
    const run = await this.trial.run(NO_EDITS.files, 'control');
    if (run.failure || !run.isComplete) {
      const failure = run.failure ?? 'The program did not send all the requests of the capture.';
      throw new CannotTry(`The unedited code does not replay. ${failure}`, 'cannot-drive');
    }
    this.runsByCode.set(keyOf(NO_EDITS), [run]);
    return { draft: NO_EDITS, runs: [run] };
  }

  /** Runs the base again where the finding is random. False if no run shows it. */
  async confirm(base: Tested, finding: Finding): Promise<boolean> {
    while (base.runs.length < this.runsFor(finding) && this.trial.runsLeft > 0) {
      base.runs.push(await this.trial.run(base.draft.files, 'control'));
    }
    return base.runs.some((run) => showsFinding(finding, run));
  }

  /** Where an edit needs the user's message, a throwaway run shows which place makes it. */
  async candidates(draft: EditDraft, finding: Finding, options: RemedyOptions = {}): Promise<Candidates> {
    const { workspace } = this.drafts.project;
    const guessed = this.drafts.candidates(draft, finding, options);
    const dye = guessed.site && dyeFor(workspace, guessed.site, finding.evidence);
    if (!dye || this.trial.runsLeft <= 1) return guessed;
    const { session } = await this.trial.run(this.drafts.withEdits(draft, dye.edits), 'dye');
    return this.drafts.candidates(draft, finding, { ...options, dyed: dye.read(session.turns()) });
  }

  /** Tries an edit alone, and if it does not pay, with edits for what its own run still shows. */
  async attempt(base: Tested, finding: Finding, fix: Fix): Promise<Attempt | undefined> {
    const alone = await this.test(base, finding, this.drafts.withFix(base.draft, fix));
    return alone && this.withPartners(base, finding, alone);
  }

  /** The attempt, failed if it breaks the project's own type check or tests. */
  async checked(attempt: Attempt): Promise<Attempt> {
    const { failure, unfinished } = await this.standards.check(this.trial, attempt.draft.files);
    const { outcome } = attempt;
    if (failure) return { ...attempt, outcome: { ...outcome, state: 'crashed', message: failure } };
    return { ...attempt, outcome: { ...outcome, message: [outcome.message, ...unfinished].join(' ') } };
  }

  /** The attempt with up to `LARGEST_BUNDLE` edits that makes it pay, or else the attempt as it is. */
  private async withPartners(base: Tested, finding: Finding, attempt: Attempt): Promise<Attempt> {
    const size = attempt.draft.fixes.length - base.draft.fixes.length;
    if (size >= LARGEST_BUNDLE || !needsPartner(attempt.outcome)) return attempt;
    for (const other of obstaclesIn(attempt).filter((each) => !isSameChange(each, finding))) {
      const { fixes } = await this.candidates(attempt.draft, other);
      const partners = fixes.filter(({ loss }) => !loss);
      for (const partner of partners.slice(0, PARTNERS_TRIED)) {
        const bundle = await this.test(base, finding, this.drafts.withFix(attempt.draft, partner));
        const best = bundle && (await this.withPartners(base, finding, bundle));
        if (best && pays(best.outcome)) return best;
      }
    }
    return attempt;
  }

  /** Nothing where the agreed runs are used up. */
  private async test(base: Tested, finding: Finding, unformatted: EditDraft): Promise<Attempt | undefined> {
    const draft = await this.formatted(unformatted);
    const runs = this.runsByCode.get(keyOf(draft)) ?? [];
    this.runsByCode.set(keyOf(draft), runs);
    const loss = draft.fixes[base.draft.fixes.length]?.loss;
    const isScripted = hasNoBills(this.capture.session);
    const verdict = (): Outcome =>
      judge({ finding, baselines: base.runs, edited: runs, loss, isControlled: true, isScripted });
    while (!runs.length || (runs.length < this.runsFor(finding) && mayBeProven(verdict()))) {
      if (this.trial.runsLeft <= 0) return undefined;
      runs.push(await this.trial.run(draft.files, 'edit'));
    }
    return { draft, runs, outcome: verdict() };
  }

  private async formatted(draft: EditDraft): Promise<EditDraft> {
    const originals = new Map<string, string>();
    for (const file of draft.files.keys()) {
      const text = this.drafts.textOf(file);
      if (text !== undefined) originals.set(file, text);
    }
    return { ...draft, files: await this.standards.format(this.trial, draft.files, originals) };
  }

  private runsFor(finding: Finding): number {
    return runsNeeded(finding, this.capture, true);
  }
}

/** As a verdict sees them, without the recorded bills. */
export function findingsIn({ runs }: Tested): Finding[] {
  const last = runs.at(-1);
  return last ? findingsOf(withoutBills(last.session)) : [];
}

/**
 * The findings that may keep an edit from paying. One is a missing marker: a system prompt that no longer changes is
 * read only if a marker ends it.
 */
function obstaclesIn(tested: Tested): Finding[] {
  const last = tested.runs.at(-1);
  const start = last && excusedStartIn(withoutBills(last.session));
  return start ? [...findingsIn(tested), start] : findingsIn(tested);
}

/** Whether two findings are about one value, by its label. A prompt may have several, each with an edit of its own. */
function isSameChange({ cause, evidence }: Finding, other: Finding): boolean {
  const label = ({ change }: Evidence): string | undefined => change?.left.split('\n').at(-1);
  return cause === other.cause && label(evidence) === label(other.evidence);
}

export function pays(outcome: Outcome): boolean {
  return isProven(outcome) && (outcome.saving >= LEAST_SAVING || outcome.isTooShort === true);
}

/** The edit broke nothing and lost nothing, but another finding keeps it from paying. */
function needsPartner(outcome: Outcome): boolean {
  if (pays(outcome) || outcome.hasNoEffect) return false;
  return outcome.state !== 'crashed' && outcome.state !== 'loses-text';
}

function keyOf({ files }: EditDraft): string {
  return JSON.stringify([...files].sort(([a], [b]) => a.localeCompare(b)));
}
