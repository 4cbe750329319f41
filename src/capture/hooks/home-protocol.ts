// In a trial, the home folder's copy gets each file when the program first reaches for it. home.py has the same.

/** Holds `HomeRequests` as JSON. */
export const HOME_VARIABLE = 'CACHEBLAME_HOME';

export interface HomeRequests {
  /** The copies that are filled on request. */
  homes: string[];
  /** The project's copy. It may lie in one of them, and is whole. */
  project: string;
  /** A hook leaves a file here with a path and a line break, and waits until that file is gone. */
  folder: string;
}
