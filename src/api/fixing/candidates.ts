// The edits that may fix a finding, before any of them is tried.
import type { Finding } from '../../core/findings/findings';
import type { Evidence } from '../../core/model/evidence';
import { obstacleTo } from '../../source/edit/obstacle';
import { problemsOf } from '../../source/fixes/problems';
import { remedies } from '../../source/fixes/remedies';
import type { Workspace } from '../../source/semantic/workspace';
import type { Fix, Remedies, RemedyOptions, Site } from '../../source/site';

export interface Candidates extends Remedies {
  site: Site | undefined;
}

/** At the likeliest place that has any. */
export function candidatesFor(workspace: Workspace, finding: Finding, options: RemedyOptions = {}): Candidates {
  const problem = problemsOf(workspace, [finding]).find((each) => each.finding === finding);
  if (!problem?.site) return { site: undefined, fixes: [] };
  const first = candidatesAt(workspace, problem.site, finding.evidence, options);
  if (first.fixes.length) return first;
  for (const site of problem.others) {
    const other = candidatesAt(workspace, site, finding.evidence, options);
    if (other.fixes.length) return other;
  }
  return first;
}

export function candidatesAt(
  workspace: Workspace,
  site: Site,
  evidence: Evidence | undefined,
  options: RemedyOptions,
): Candidates {
  const found = remedies(workspace, site, evidence, options);
  const fixes = found.fixes.filter(({ edits }) => !edits.some(({ file }) => obstacleTo(file)));
  const blocked = found.fixes.flatMap(({ edits }) => edits).find(({ file }) => obstacleTo(file))?.file;
  const advice = blocked && !fixes.length ? { reason: `${blocked} ${obstacleTo(blocked)}` } : found.advice;
  return { ...found, site, fixes, advice };
}

/** With no `edit` named, those that lose nothing. */
export function wantedFixes(fixes: Fix[], edit: string | undefined): Fix[] {
  return fixes.filter(({ id, loss }) => (edit === undefined ? !loss : id === edit));
}
