import type { Turn } from '../turns/turn';
import type { Draft } from './draft';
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

const PROSE = 'The same text comes to more tokens on some models than on others. '.repeat(50);

/** Sends drafts through an empty cache, where no bill has a say. Gives the requests of each counted turn. */
export function* sendAll(traffic: Traffic, drafts: Draft[]): Steps<Map<Turn, Request[]>> {
  const analysis = traffic.blankAnalysis();
  const sizes = new DraftSizes(traffic.store.block('', PROSE, 'user').content);
  const sent = new Map<Draft | null, Turn>();
  const requests = new Map<Turn, Request[]>();
  const note = (turn: Turn, request: Request): void => {
    if (traffic.counted.has(turn)) requests.set(turn, [...(requests.get(turn) ?? []), request]);
  };

  const send = (draft: Draft, turn: Turn): void => {
    if (draft.parent && !sent.has(draft.parent)) send(draft.parent, turn);
    const link = {
      parent: sent.get(draft.parent) ?? null,
      retoldBlocks: draft.retoldBlocks,
      reset: draft.turn.reset && draft.parent?.fate !== 'search',
    };
    const replayed = analysis.addLinked(draft.call, draft.prompt, link, undefined, sizes.of(draft));
    sent.set(draft, replayed);
    note(turn, { draft, replayed, isRenewal: false });
  };

  const renewals = drafts.flatMap((draft) => draft.renewals.map((time) => ({ draft, time })));
  renewals.sort((a, b) => b.time - a.time);
  const renewUntil = (end: number): void => {
    for (let next = renewals.at(-1); next && next.time < end; next = renewals.at(-1)) {
      renewals.pop();
      const { draft, time } = next;
      const call = { ...draft.call, exchange: { ...draft.call.exchange, time } };
      const link = { parent: sent.get(draft) ?? null, retoldBlocks: draft.prompt.messages.length, reset: false };
      note(draft.turn, { draft, replayed: analysis.addLinked(call, draft.prompt, link), isRenewal: true });
    }
  };

  for (const draft of drafts) {
    renewUntil(draft.call.exchange.time ?? -Infinity);
    if (draft.fate !== 'dropped') send(draft, draft.turn);
    yield;
  }
  renewUntil(Infinity);
  analysis.review();
  return requests;
}
