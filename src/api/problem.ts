import { resolve } from 'node:path';
import { list } from '../core/base/format';
import type { Finding } from '../core/findings/findings';
import type { Source } from '../core/model/exchange';
import type { Session } from '../core/session';
import type { Turn } from '../core/turns/turn';
import { problemsOf } from '../source/fixes/problems';
import { remediesFor } from '../source/fixes/remedies';
import type { Remedies, Site } from '../source/site';
import { isSamePath } from '../system/paths';
import type { ProblemOptions } from './options';
import { Project } from './project';
import { openSession } from './session';
import { overruledByLint } from './warnings';

/** One fault, as far as traffic and source show it. It has a finding, a site or both. */
export interface ChosenProblem {
  project: Project;
  session?: Session;
  turns: Turn[];
  finding?: Finding;
  /** Likeliest first. */
  sites: Site[];
  remedies: Remedies;
}

const MOST_CAUSES_LISTED = 10;

export async function chooseProblem(logs: string[], options: ProblemOptions): Promise<ChosenProblem> {
  const session = logs.length ? await openSession(logs, options) : undefined;
  const project = await Project.open(options.source ?? '.', options);
  const { workspace } = project;
  const findings = overruledByLint(workspace, session?.findings() ?? []);
  const wanted = options.finding === undefined ? undefined : findingNamed(options.finding, findings);
  const open = findings.filter((finding) => !finding.fixed || finding === wanted);
  const problems = problemsOf(workspace, open);
  const { at } = options;
  const isAt = (place: Source | undefined): boolean =>
    at !== undefined && place?.line === at.line && isSamePath(place.file, resolve(project.root, at.file));
  const problem = problems.find(({ finding, site }) => {
    if (wanted) return finding === wanted;
    if (at) return isAt(site) || isAt(site?.hole);
    return !session || finding !== undefined;
  });
  const finding = problem?.finding ?? wanted;
  if (!problem && !finding)
    throw new Error(at ? `There is no finding at ${at.file}:${at.line}.` : 'There are no open findings.');
  return {
    project,
    session,
    turns: session?.turns() ?? [],
    finding,
    sites: problem?.site ? [problem.site, ...problem.others] : [],
    remedies: problem ? remediesFor(workspace, problem) : { fixes: [] },
  };
}

export function findingNamed(name: string, findings: Finding[]): Finding {
  const found =
    findings.find(({ id }) => id === name) ??
    (/^\d+$/.test(name) ? findings[Number(name) - 1] : findings.find(({ cause }) => cause === name));
  if (found) return found;
  const causes = list([...new Set(findings.map(({ cause }) => cause))], MOST_CAUSES_LISTED);
  throw new Error(`There is no finding ${name}. The log has ${causes || 'none'}.`);
}
