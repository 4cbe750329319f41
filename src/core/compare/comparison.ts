import type { CauseId } from '../model/evidence';
import type { Totals } from '../turns/totals';

/** The output of `compare --json`. docs/compare.md describes each field. */
export interface Comparison {
  version: 1;
  runs: RunFigures[];
  cured: CauseId[];
  /** Includes the faults that the last run does not show to be gone. */
  remaining: CauseId[];
  introduced: CauseId[];
  faults: ComparedFault[];
  /** Prompt text that the first run sent and the last does not, with changing values masked. */
  missing: string[];
  /** The turns of the first run that the last does not repeat. */
  unreached: number[];
  /** A sentence for each other reason to fail, such as a refused request. */
  breaches: string[];
  /** A sentence for each limit of this comparison. */
  notes: string[];
  passed: boolean;
}

export interface RunFigures {
  file: string;
  totals: Totals;
  /** In tokens. */
  firstRequest: number;
  toolSearches: number;
  failedToolCalls: number;
  /** The median, over the turns that a real provider answered. */
  firstByteMs: number | null;
}

export interface ComparedFault {
  /** The id of the finding, in the last run that has it. */
  id: string;
  cause: CauseId;
  title: string;
  message: string;
  status: 'cured' | 'remaining' | 'unproven' | 'introduced';
}
