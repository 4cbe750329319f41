// Applies every automatic fix to a workspace, in memory.
import type { Workspace } from '../semantic/workspace';
import type { Fix, Site } from '../site';
import { applied as withEdits } from '../syntax/change';
import { decide, type Observed } from './decide';
import { problemsOf } from './problems';

export interface Applied<F> {
  /** As it was before this fix. */
  site: Site;
  finding: F | undefined;
  fix: Fix;
}

const MAX_FIXES = 500;

/** Each fix is worked out on the text that the one before left, so that several can meet in one statement. */
export function fixAll<F extends Observed>(workspace: Workspace, findings: F[]): Applied<F>[] {
  const applied: Applied<F>[] = [];
  for (let before = -1; before < applied.length && applied.length < MAX_FIXES;) {
    before = applied.length;
    const open = findings.filter((each) => !applied.some(({ finding }) => finding === each));
    const problems = problemsOf(workspace, open);
    // Whether a marker pays depends on what the other fixes leave.
    const isMarker = (site: Site | undefined): number => Number(/breakpoint/.test(site?.cause ?? ''));
    for (const problem of problems.toSorted((a, b) => isMarker(a.site) - isMarker(b.site))) {
      const { site, finding } = problem;
      const fix = decide(problem, { workspace, problems }).fixes.find(({ doubt }) => !doubt);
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
    const own = edits.filter((edit) => edit.file === file);
    workspace.set(file, withEdits(workspace.text(file) ?? '', own));
  }
}
