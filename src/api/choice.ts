import type { Outcome } from '../core/model/outcome';

/** One way to fix a finding: an edit, with any others that it needs to pay off. */
export interface Choice {
  /** For `fix --edit`. It is the same before and after a trial. */
  id: string;
  /** The id of the finding. */
  finding: string;
  title: string;
  /** What the user should know before accepting, in a sentence or two. */
  note: string;
  /** What the model loses, as a sentence. */
  loss: string | null;
  /** A trial may move the edit to the place that it finds, or add a marker. So these can change when it is tried. */
  files: ChangedFile[];
  addedLines: number;
  removedLines: number;
  /** A unified diff from the source folder. */
  patch: string;
  /** The share of the input's cost that what-if expects it to save. */
  predictedSaving: number | null;
  state: 'not-tried' | 'waiting' | 'running' | Outcome['state'];
  outcome: Outcome | null;
  /** The smallest proven choice that loses nothing, unless a larger one saves five points more. */
  isRecommended: boolean;
}

export interface ChangedFile {
  /** Absolute. */
  file: string;
  /** Both without a byte order mark. A new file has no `before`. */
  before: string | undefined;
  after: string;
}

/** A choice as JSON gives it, with its diff in place of whole files. */
export type ListedChoice = Omit<Choice, 'files'>;

export function withoutFiles(choice: Choice): ListedChoice {
  const listed: ListedChoice & Partial<Choice> = { ...choice };
  delete listed.files;
  return listed;
}
