import type { CauseId, Evidence } from './evidence';
import type { Source } from './exchange';

/** One reason why a turn lost tokens. */
export interface Fault extends Partial<Pick<Evidence, 'layer' | 'change' | 'tools' | 'param'>> {
  cause: CauseId;
  /** Equal for repeats of one fault. */
  key: string;
  /** A few words, for a list. */
  title: string;
  /** One sentence that says what happened. */
  message: string;
  /** What to do, where the cause's usual cure does not fit. */
  cure?: string;
  /** The path of the message block that changed. */
  block?: string;
  /** The line of the chat template that did it. */
  templateLine?: Source;
  /** A sound program can have it too, by design or by chance, so it fails no check. */
  isAdvisory?: boolean;
  /** The fault that cuts the read first has the lowest rank, and is the cause. */
  rank: number;
}

/** The key of a switch of model or route that a failure forced. */
export const FALLBACK = 'fallback';

/** The key of a trim that the engine made, and not the agent. */
export const BY_ENGINE = 'engine';

/** Equal for repeats of one fault. */
export function faultId({ cause, key }: Fault): string {
  return `${cause} ${key}`;
}
