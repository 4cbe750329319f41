import type { CauseId } from './evidence';

/** What the runs of an edited program show about one finding. */
export interface Outcome {
  /**
   * `proven`: the finding is gone, and nothing is lost, broken or dearer. `proven-with-loss`: the same, but for the loss
   * that the edit states. `not-proven`: the runs cannot tell. `crashed`: the program failed, left the recording or
   * sent a request that is refused.
   */
  state: 'proven' | 'proven-with-loss' | 'still-misses' | 'loses-text' | 'costs-more' | 'crashed' | 'not-proven';
  /** Why, in a sentence or two. */
  message: string;
  before: RunCost;
  after: RunCost;
  /** The share of the input's cost that the edit saves, also for a model with no price. Negative if it costs more. */
  saving: number;
  /** The text that the model no longer gets, or gets late. */
  missing: string[];
  /** The other findings of the edited program. They do not change the state. */
  otherFindings: { cause: CauseId; title: string; isNew: boolean }[];
  /** The requests are the same as without the edit, as when the program was not built again. */
  hasNoEffect: boolean;
  /** The conversation has too little history for `saving` to say whether the edit pays. */
  isTooShort?: boolean;
}

/** Estimated alike for both sides, since a replay has no bill. */
export interface RunCost {
  inputUsd: number | null;
  hitRate: number | null;
  /** How many turns have the finding. */
  misses: number;
  /** In tokens, for each answered request. */
  turns: { prompt: number; read: number; written: number; lost: number }[];
}
