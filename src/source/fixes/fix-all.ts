// Applies every safe fix to a workspace, in memory.
import type { Evidence } from '../../core/model/evidence';
import { obstacleTo } from '../edit/obstacle';
import type { Workspace } from '../semantic/workspace';
import type { Fix, Site } from '../site';
import { editedTexts } from '../edit/edited-texts';
import { problemsOf, type Problem } from './problems';
import { remediesFor } from './remedies';

export interface Applied<F> {
  /** As it was before this fix. */
  site: Site;
  finding: F | undefined;
  fix: Fix;
}

const MAX_FIXES = 500;

/**
 * With the findings of a log, only those are fixed. Each fix is worked out on the text that the one before left, so
 * that several can meet in one statement.
 */
export function fixAll<F extends { evidence: Evidence }>(workspace: Workspace, findings?: F[]): Applied<F>[] {
  const applied: Applied<F>[] = [];
  while (applied.length < MAX_FIXES) {
    const open = findings?.filter((each) => !applied.some(({ finding }) => finding === each));
    const next = nextFix(workspace, open);
    if (!next) break;
    applyFix(workspace, next.fix);
    applied.push(next);
  }
  return applied;
}

function nextFix<F extends { evidence: Evidence }>(workspace: Workspace, findings?: F[]): Applied<F> | undefined {
  for (const problem of problemsOf(workspace, findings ?? [])) {
    const { site, finding } = problem;
    if (!site || !isInScope(problem, findings !== undefined)) continue;
    const { fixes } = remediesFor(workspace, problem);
    const fix = fixes.find(({ isSafe, edits }) => isSafe && !edits.some(({ file }) => obstacleTo(file)));
    if (fix) return { site, finding, fix };
  }
  return undefined;
}

/** Whether `lint --fix` touches a problem at all. A hint costs too little to be worth an edit. */
export function isInScope({ site, finding }: Problem<unknown>, hasLog: boolean): boolean {
  return hasLog ? finding !== undefined : site?.severity !== 'hint';
}

export function applyFix(workspace: Workspace, { edits }: Pick<Fix, 'edits'>): void {
  for (const [file, text] of editedTexts(edits, (path) => workspace.text(path))) workspace.set(file, text);
}
