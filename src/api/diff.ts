import type { Finding } from '../core/findings/findings';
import type { Session } from '../core/session';
import { diffView, type DiffView } from '../core/view/diff-view';
import { filePair, pairOf, telling, type Pair } from '../core/view/pair';
import type { LogOptions } from './options';
import { openSession } from './session';

export interface DiffOptions extends LogOptions {
  /** By default the first miss. */
  turn?: number;
  /** By default the turn's parent. */
  against?: number;
}

export interface Diff extends DiffView {
  version: 1;
}

/** The token diff of two turns of a log, or of two request files. */
export async function diff(logs: string[], options: DiffOptions = {}): Promise<Diff> {
  return diffOf(pairIn(await openSession(logs, options), logs, options));
}

/** @internal */
export function diffOf(pair: Pair): Diff {
  return { version: 1, ...diffView(pair) };
}

/** @internal `findings` are the session's, where the caller has them at hand. */
export function pairIn(session: Session, logs: string[], options: DiffOptions, findings?: Finding[]): Pair {
  const [earlier, later] = logs;
  const chosen = earlier && later && !options.turn ? filePair(session.turns(), earlier, later) : undefined;
  const n = options.turn ?? chosen?.turn ?? telling(session.turns(), 'first')?.n;
  if (n === undefined) throw new Error(`${earlier} has no turns to compare.`);
  return pairOf(session, n, options.against ?? chosen?.against, findings);
}
