import type { Analysis } from '../analysis/analysis';
import type { Turn } from '../turns/turn';
import type { Draft } from './draft';
import { keptDiagnosis } from './kept-diagnosis';
import { DraftSizes } from './sizes';
import type { Traffic } from './traffic';

/** Work that pauses after each request, so that a caller can take turns with other work. */
export type Steps<T> = Generator<void, T>;

export interface Request {
  draft: Draft;
  replayed: Turn;
  /** It only keeps the draft's entry alive. */
  isRenewal: boolean;
}

const NONE: Request[] = [];
const PROSE = 'The same text comes to more tokens on some models than on others. '.repeat(50);

/** Sends drafts through an empty cache, where no bill has a say. Gives the requests that stand for each turn. */
export function* sendAll(traffic: Traffic, drafts: Draft[]): Steps<Request[][]> {
  const sender = new Sender(traffic);
  const renewals = drafts.flatMap((draft) => draft.renewals.map((time) => ({ draft, time })));
  renewals.sort((a, b) => b.time - a.time);
  const renewUntil = (end: number): void => {
    for (let next = renewals.at(-1); next && next.time < end; next = renewals.at(-1)) {
      renewals.pop();
      sender.renew(next.draft, next.time);
    }
  };
  for (const draft of drafts) {
    renewUntil(draft.call.exchange.time ?? -Infinity);
    if (draft.fate !== 'dropped') sender.send(draft, draft.turn);
    yield;
  }
  renewUntil(Infinity);
  return sender.finish();
}

class Sender {
  private readonly analysis: Analysis;
  private readonly sizes: DraftSizes;
  private readonly sent = new Map<Draft | null, Request>();
  private readonly requests: Request[][];

  constructor(traffic: Traffic) {
    this.analysis = traffic.blankAnalysis();
    this.sizes = new DraftSizes(traffic.store.block('', PROSE, 'user').content);
    this.requests = traffic.turns.map(() => NONE);
  }

  /** A parent that the log does not have, such as a tool search, goes first, and counts for the same `turn`. */
  send(draft: Draft, turn: Turn): void {
    if (draft.parent && !this.sent.has(draft.parent)) this.send(draft.parent, turn);
    const link = {
      parent: this.sent.get(draft.parent)?.replayed ?? null,
      retoldBlocks: draft.retoldBlocks,
      reset: draft.turn.reset && draft.parent?.fate !== 'search',
    };
    const { analysis } = this;
    const simulated = analysis.simulate(draft.call, draft.prompt, link, undefined, this.sizes.of(draft));
    const earlier = this.sent.get(draft.parent ?? draft.sibling);
    const diagnosis = earlier && keptDiagnosis({ draft, replayed: simulated }, earlier);
    const replayed = analysis.record(simulated, diagnosis ?? analysis.diagnose(simulated));
    const request = { draft, replayed, isRenewal: false };
    this.sent.set(draft, request);
    this.note(turn, request);
  }

  renew(draft: Draft, time: number): void {
    const call = { ...draft.call, exchange: { ...draft.call.exchange, time } };
    const link = {
      parent: this.sent.get(draft)?.replayed ?? null,
      retoldBlocks: draft.prompt.messages.length,
      reset: false,
    };
    this.note(draft.turn, { draft, replayed: this.analysis.addLinked(call, draft.prompt, link), isRenewal: true });
  }

  finish(): Request[][] {
    this.analysis.review();
    return this.requests;
  }

  private note({ n }: Turn, request: Request): void {
    const earlier = this.requests[n - 1] ?? [];
    this.requests[n - 1] = earlier.concat([request]);
  }
}
