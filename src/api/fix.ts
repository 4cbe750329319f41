import { list } from '../core/base/format';
import type { Finding } from '../core/findings/findings';
import type { Session } from '../core/session';
import type { TrialOptions } from '../trial/options';
import { wantedFixes } from './fixing/candidates';
import { Drafts, NO_EDITS } from './fixing/draft';
import type { FindingResult, Round } from './fixing/result';
import { prepareSearch } from './fixing/setup';
import { chosenFindings, sourceFolder } from './fixing/subject';
import { fixWithTrial } from './fixing/with-trial';
import { fixWithoutTrial } from './fixing/without-trial';
import type { ProblemOptions } from './options';
import { Project } from './project';
import { rewrite } from './rewrite';
import { openSession } from './session';

export interface FixOptions extends ProblemOptions, TrialOptions {
  /** The id of the edit to apply, which may be one with a loss. */
  edit?: string;
  /** Lists the edits, and neither runs nor writes anything. */
  dryRun?: boolean;
  /** With false, the first choice is applied untried. */
  trial?: boolean;
}

/** The output of `fix --json`. */
export interface FixReport {
  version: 1;
  findings: FindingResult[];
  /** The files that were written, from the source folder, and their diff. */
  files: string[];
  patch: string;
  addedLines: number;
  removedLines: number;
  /** The share of the input's cost that the kept edits saved in their trials. */
  saving: number | null;
}

/** Tries edits for a log's findings, and writes those that are proven. Rejects with `CannotTry` if it cannot try them. */
export async function fix(logs: string[], options: FixOptions = {}): Promise<FixReport> {
  const session = await openSession(logs, options);
  const project = await Project.open(sourceFolder(options), options);
  const drafts = new Drafts(project);
  const all = chosenFindings(session, options);
  const findings = options.edit === undefined ? all : [findingWithEdit(drafts, all, options.edit)];
  const { results, draft } =
    options.dryRun || options.trial === false
      ? fixWithoutTrial(drafts, session, findings, { applies: !options.dryRun, edit: options.edit })
      : await tried(drafts, session, findings, options);

  const { files, ...size } = drafts.changes(NO_EDITS, draft);
  options.signal?.throwIfAborted();
  rewrite(files);
  const names = files.map(({ file }) => project.nameOf(file));
  return { version: 1, findings: results, files: names, ...size, saving: savingOf(results) };
}

/** Nothing runs, and nothing is asked, for findings that have no edit to try. */
async function tried(drafts: Drafts, session: Session, findings: Finding[], options: FixOptions): Promise<Round> {
  const { edit } = options;
  const hasEdit = (finding: Finding): boolean =>
    wantedFixes(drafts.candidates(NO_EDITS, finding).fixes, edit).length > 0;
  const [first, ...others] = findings.filter(hasEdit);
  const rest = findings.filter((finding) => !hasEdit(finding));
  const { results } = fixWithoutTrial(drafts, session, rest, { applies: false, edit });
  if (!first) return { results, draft: NO_EDITS };
  const edits = edit === undefined ? undefined : [edit];
  const round = await fixWithTrial(
    await prepareSearch(drafts, session, [first, ...others], { ...options, edits }),
    edit,
  );
  return { ...round, results: [...round.results, ...results] };
}

function findingWithEdit(drafts: Drafts, findings: Finding[], edit: string): Finding {
  const idsOf = (finding: Finding): string[] => drafts.candidates(NO_EDITS, finding).fixes.map(({ id }) => id);
  const finding = findings.find((each) => idsOf(each).includes(edit));
  if (finding) return finding;
  const known = [...new Set(findings.flatMap(idsOf))];
  throw new Error(`There is no edit ${edit}. The findings have ${list(known, known.length) || 'none'}.`);
}

/** Each edit was measured against those before it. */
function savingOf(results: FindingResult[]): number | null {
  let left: number | undefined;
  for (const { applied, choices } of results) {
    const outcome = choices.find(({ id }) => id === applied)?.outcome;
    if (outcome) left = (left ?? 1) * (1 - outcome.saving);
  }
  return left === undefined ? null : 1 - left;
}
