// Applies every automatic fix to a workspace, in memory.
import type { Evidence } from '../../core/evidence';
import type { Fix, Site } from '../site';
import type { Workspace } from '../workspace';
import { applyEdits } from './edit/plan';
import { problemsOf } from './problems';
import { remedies } from './remedies';

export interface Applied<F> {
  /** As it was before this fix. */
  site: Site;
  finding: F | undefined;
  fix: Fix;
}

const MAX_FIXES = 500;

/** Each fix is worked out on the text that the one before left, so that several can meet in one statement. */
export function fixAll<F extends { evidence: Evidence }>(
  workspace: Workspace,
  findings: F[],
  mayEdit: (file: string) => boolean = () => true,
): Applied<F>[] {
  const applied: Applied<F>[] = [];
  for (let before = -1; before < applied.length && applied.length < MAX_FIXES;) {
    before = applied.length;
    const open = findings.filter((each) => !applied.some(({ finding }) => finding === each));
    for (const { site, finding, isCertain } of problemsOf(workspace, open)) {
      const fix = site && remedies(workspace, site, finding?.evidence).fixes.find(({ automatic }) => automatic);
      // Sorting is harmless at any of the places that blame names. Moving text or adding a marker is not.
      if (!site || !fix || (!isCertain && fix.id !== 'sort') || !fix.edits.every(({ file }) => mayEdit(file))) continue;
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
