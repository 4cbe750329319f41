// Applies every automatic fix to a workspace, in memory.
import type { Fix, Site } from '../site';
import type { Workspace } from '../semantic/workspace';
import { decide, type Observed, type Survey } from './decide';
import { applyEdits } from '../edit/plan';
import { problemsOf } from './problems';

export interface Applied<F> {
  /** As it was before this fix. */
  site: Site;
  finding: F | undefined;
  fix: Fix;
}

const MAX_FIXES = 500;

/** Each fix is worked out on the text that the one before left, so that several can meet in one statement. */
export function fixAll<F extends Observed>(
  workspace: Workspace,
  findings: F[],
  obstacleTo: Survey['obstacleTo'] = () => undefined,
): Applied<F>[] {
  const applied: Applied<F>[] = [];
  for (let before = -1; before < applied.length && applied.length < MAX_FIXES;) {
    before = applied.length;
    const open = findings.filter((each) => !applied.some(({ finding }) => finding === each));
    const problems = problemsOf(workspace, open);
    // Whether a marker pays depends on what the other fixes leave.
    const isMarker = (site: Site | undefined): number => Number(/breakpoint/.test(site?.cause ?? ''));
    for (const problem of problems.toSorted((a, b) => isMarker(a.site) - isMarker(b.site))) {
      const { site, finding } = problem;
      const fix = decide(problem, { workspace, problems, obstacleTo }).fixes.find(({ automatic }) => automatic);
      if (!site || !fix) continue;
      applyFix(workspace, fix);
      applied.push({ site, finding, fix });
      break;
    }
  }
  return applied;
}

export function applyFix(workspace: Workspace, { edits }: Fix): void {
  for (const file of new Set(edits.map((edit) => edit.file))) {
    workspace.update(
      file,
      applyEdits(
        workspace.text(file)!,
        edits.filter((edit) => edit.file === file),
      ),
    );
  }
}
