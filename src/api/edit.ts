import type { Remedies } from '../source/site';
import { withoutFiles, type ListedChoice } from './choice';
import { choices } from './choices';
import type { ProblemOptions } from './options';

export interface Edits {
  /** Each is one way to fix the finding, in order of preference. None has been tried. */
  fixes: ListedChoice[];
  /** Where there is no edit: why not, and what to do. */
  advice: Remedies['advice'] | null;
}

/** The edits that may fix one finding, as unified diffs from the source folder. It runs and writes nothing. */
export async function edits(logs: string[], options: ProblemOptions = {}): Promise<Edits> {
  const listed = await choices(logs, options);
  return { fixes: listed.choices.map(withoutFiles), advice: listed.advice };
}
