import { diffView, type DiffView } from '../core/view/diff-view';
import { filePair, pairOf, telling } from '../core/view/pair';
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
  const session = await openSession(logs, options);
  const [earlier, later] = logs;
  const chosen = earlier && later && !options.turn ? filePair(session.turns(), earlier, later) : undefined;
  const n = options.turn ?? chosen?.turn ?? telling(session.turns(), 'first')?.n;
  if (n === undefined) throw new Error(`${earlier} has no turns to compare.`);
  return { version: 1, ...diffView(pairOf(session, n, options.against ?? chosen?.against)) };
}
