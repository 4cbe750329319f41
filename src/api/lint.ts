import type { Finding } from '../core/findings/findings';
import type { CauseId } from '../core/model/evidence';
import type { Source } from '../core/model/exchange';
import { obstacleTo } from '../source/edit/obstacle';
import { fixAll, isInScope } from '../source/fixes/fix-all';
import { problemsOf, type Problem } from '../source/fixes/problems';
import { remediesFor } from '../source/fixes/remedies';
import type { Fix, Remedies, Site } from '../source/site';
import type { LogOptions } from './options';
import { Project } from './project';
import { rewrite } from './rewrite';

export interface LintOptions extends LogOptions {
  /** A log whose evidence is added. */
  log?: string;
  /** Applies the safe fixes, and writes the files. With `log`, only those for its findings. */
  fix?: boolean;
  /** @internal */
  isConfined?: boolean;
}

/** The output of `lint --json`. With `fix`, `findings` holds what is left. */
export interface LintReport {
  version: 1;
  findings: LintFinding[];
  fixed: { cause: CauseId; fix: Fix['id']; title: string; note: string; location: Source; files: string[] }[];
  /** How many files of code were read. */
  fileCount: number;
}

export interface LintFinding {
  cause: CauseId;
  severity: Site['severity'];
  message: string;
  /** The ready-made agent that sent the requests, whose source is not the user's. */
  client: string | null;
  turns: number[];
  wastedUsd: number | null;
  wastedSeconds: number | null;
  hidden: boolean;
  locations: Source[];
  fixes: (Pick<Fix, 'id' | 'title' | 'note'> & { automatic: boolean })[];
  advice: Remedies['advice'] | null;
}

/** What breaks the cache in the source under a folder. */
export async function lint(folder: string, options: LintOptions = {}): Promise<LintReport> {
  return lintProject(await Project.open(folder, { ...options, isLintOnly: options.log === undefined }), options);
}

/** @internal */
export async function lintProject(project: Project, options: LintOptions): Promise<LintReport> {
  const { log, prices, fix } = options;
  if (prices !== undefined && log === undefined) throw new Error('--prices needs --log.');
  const { workspace } = project;
  const traffic = log === undefined ? undefined : await findingsIn(log, project, options);

  const original = new Map([...workspace.files(), ...workspace.helperFiles()].map(({ path, text }) => [path, text]));
  const applied = fix ? fixAll(workspace, traffic) : [];
  const edited = [...new Set(applied.flatMap((each) => each.fix.edits.map(({ file }) => file)))];
  if (fix) rewrite(edited.map((file) => ({ file, before: original.get(file), after: workspace.text(file) ?? '' })));

  const open = traffic?.filter((each) => !applied.some(({ finding }) => finding === each)) ?? [];
  const findings = problemsOf(workspace, open).map((problem) => lintFindingOf(problem, project, log !== undefined));
  const fixed = applied.map(({ site, fix: { id, title, note, edits } }) => {
    const files = [...new Set(edits.map(({ file }) => project.nameOf(file)))];
    const location = { file: project.nameOf(site.file), line: site.line };
    return { cause: site.cause, fix: id, title, note, location, files };
  });
  return { version: 1, findings, fixed, fileCount: workspace.files().filter(({ grammar }) => grammar).length };
}

function lintFindingOf(problem: Problem<Finding>, project: Project, hasLog: boolean): LintFinding {
  const { site, finding, others } = problem;
  // Working out an edit searches the whole program, which a hint is not worth.
  const isHint = !finding && site?.severity === 'hint';
  const { fixes, advice }: Remedies = isHint ? { fixes: [] } : remediesFor(project.workspace, problem);
  const reason = fixes[0] ? obstacleFor(fixes[0], project) : finding?.cure;
  const isAutomatic = (each: Fix): boolean =>
    each.isSafe === true && isInScope(problem, hasLog) && !obstacleFor(each, project);
  const { cause, message } = problem.finding === undefined ? problem.site : problem.finding;
  return {
    cause,
    severity: site?.severity ?? 'warning',
    message,
    client: finding?.client ?? null,
    turns: finding?.turns ?? [],
    wastedUsd: finding?.wastedUsd ?? null,
    wastedSeconds: finding?.wastedSeconds ?? null,
    hidden: finding?.hidden ?? false,
    locations: finding?.templateLine
      ? [finding.templateLine]
      : project.linesOf([site ?? [], site?.hole ?? [], others].flat()),
    fixes: fixes.map((each) => ({ id: each.id, title: each.title, note: each.note, automatic: isAutomatic(each) })),
    advice: advice ?? (reason ? { reason } : null),
  };
}

function obstacleFor({ edits }: Fix, project: Project): string | undefined {
  const file = edits.find((edit) => obstacleTo(edit.file))?.file;
  return file && `${project.nameOf(file)} ${obstacleTo(file)}`;
}

/** What a later run has shown to be fixed is no longer a fault of the source. */
async function findingsIn(log: string, { workspace }: Project, options: LogOptions): Promise<Finding[]> {
  const [{ openSession }, { overruledByLint }] = await Promise.all([import('./session'), import('./warnings')]);
  return overruledByLint(workspace, (await openSession([log], options)).findings()).filter(({ fixed }) => !fixed);
}
