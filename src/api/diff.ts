import type { Finding } from '../core/findings/findings';
import type { Session } from '../core/session';
import { diffView, type DiffView } from '../core/view/diff-view';
import { costliestTurn, filePair, pairOf, type Pair } from '../core/view/pair';
import type { RenderedView } from '../template/results';
import type { LogOptions } from './options';
import { openSession } from './session';

export interface DiffOptions extends LogOptions {
  /** By default the turn on which the costliest finding cost the most. */
  turn?: number;
  /** By default the turn that it continues. */
  against?: number;
}

export interface Diff extends DiffView {
  version: 1;
  /** Only with a chat template: the diff of the text that it renders. */
  rendered?: RenderedView | null;
}

const NO_FINDINGS = 'The log has no findings, so this is its last turn.';

/** The token diff of two turns of a log, or of two request files. */
export async function diff(logs: string[], options: DiffOptions = {}): Promise<Diff> {
  const session = await openSession(logs, { ...options, template: undefined });
  if (options.template === undefined) return notedDiff(pairIn(session, logs, options), logs, options);
  const [{ withTemplate }, { renderedView }] = await Promise.all([import('./template'), import('../template/view')]);
  return withTemplate(session, options.template, async (log) => {
    const pair = pairIn(session, logs, options);
    return { ...notedDiff(pair, logs, options), rendered: await renderedView(log, pair) };
  });
}

function notedDiff(pair: Pair, logs: string[], options: DiffOptions): Diff {
  const view = diffOf(pair);
  const isLastResort = options.turn === undefined && logs.length === 1 && pair.findings.length === 0;
  return isLastResort ? { ...view, notes: [...view.notes, NO_FINDINGS] } : view;
}

/** @internal */
export function diffOf(pair: Pair): Diff {
  return { version: 1, ...diffView(pair) };
}

/** @internal `findings` are the session's, where the caller has them at hand. */
export function pairIn(
  session: Session,
  logs: string[],
  options: DiffOptions,
  findings: Finding[] = session.findings(),
): Pair {
  const [earlier, later] = logs;
  const chosen = earlier && later && !options.turn ? filePair(session.turns(), earlier, later) : undefined;
  const n = options.turn ?? chosen?.turn ?? costliestTurn(session.turns(), findings);
  if (n === undefined) throw new Error(`${earlier} has no turns to compare.`);
  return pairOf(session, n, options.against ?? chosen?.against, findings);
}
