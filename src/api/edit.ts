import { createTwoFilesPatch } from 'diff';
import type { Edit, Fix, Remedies } from '../source/site';
import { applied } from '../source/syntax/change';
import type { ProblemOptions } from './options';
import { chooseProblem } from './problem';
import type { Project } from './project';

export interface Edits {
  /** Each is one way to cure the fault. `doubt` says why `lint --fix` would leave it to a person. */
  fixes: (Pick<Fix, 'id' | 'title' | 'note'> & { doubt: string | null; patch: string })[];
  /** Where no edit is safe: why not, and what to do. */
  advice: Remedies['advice'] | null;
}

/** The edits that would cure one fault, as unified diffs from the source folder. It writes nothing. */
export async function edits(logs: string[], options: ProblemOptions = {}): Promise<Edits> {
  const { project, remedies, finding } = await chooseProblem(logs, options);
  const fixes = remedies.fixes
    .filter((fix) => fix.edits.every(({ file, creates }) => creates ?? project.textOf(file) !== undefined))
    .map(({ id, title, note, doubt, edits: all }) => ({
      id,
      title,
      note,
      doubt: doubt ?? null,
      patch: patchOf(project, all),
    }));
  return { fixes, advice: remedies.advice ?? (finding && !fixes.length ? { reason: finding.cure } : null) };
}

function patchOf(project: Project, all: Edit[]): string {
  const patches = [...new Set(all.map(({ file }) => file))].map((file) => {
    const own = all.filter((edit) => edit.file === file).sort((a, b) => a.start - b.start);
    const before = project.textOf(file);
    const after = applied(before ?? '', own);
    const name = project.nameOf(file);
    return createTwoFilesPatch(before === undefined ? '/dev/null' : `a/${name}`, `b/${name}`, before ?? '', after);
  });
  return patches.join('');
}
