import { withoutBill } from '../apis/call';
import { once } from '../base/memoise';
import { inputCost, sumUsd, USUAL_PRICE } from '../cache/cost';
import { faultId } from '../findings/findings';
import { sameContents, type Block } from '../model/block';
import { totalsOf } from '../turns/totals';
import type { Turn } from '../turns/turn';
import type { Draft, Stage } from './draft';
import type { Outcome } from './result';
import { addedTokens, DraftSizes } from './sizes';
import type { Traffic } from './traffic';

/** Work that pauses after each request, so that a caller can take turns with other work. */
export type Steps<T> = Generator<void, T>;

export interface Replay {
  outcome: Outcome;
  /** One for each turn of the log, with any search that it needed. A turn that is not counted has zeros. */
  turns: Replayed[];
  /** How often each fault struck, by its id. */
  strikes: Map<string, number>;
  addedTokens: number;
  searches: number;
  droppedRequests: number;
}

export interface Replayed {
  usd: number | null;
  /** The cost in tokens of plain input, at the usual ratios. It ranks changes where a price is unknown. */
  weight: number;
  /** Of the first request. */
  prompt: number;
  read: number;
  uncached: number;
}

const SEARCH_OUTPUT_TOKENS = 40;
const PROSE = 'The same text comes to more tokens on some models than on others. '.repeat(50);

const replaysOf = once<Traffic, Map<string, Replay>>(() => new Map());

const unbilled = once(withoutBill);

/** Sends the traffic through some stages and then through an empty cache, once for each `key`. */
export function* replay(traffic: Traffic, key = '', stages: () => Stage[] = () => []): Steps<Replay> {
  const known = replaysOf(traffic);
  let result = known.get(key);
  if (!result) {
    const drafts = yield* draftsOf(traffic, stages());
    const isAsLogged = key && [...drafts.values()].every(isUnchanged);
    result = yield* isAsLogged ? replay(traffic) : simulated(traffic, drafts);
    known.set(key, result);
  }
  return result;
}

function* draftsOf({ turns, replayed }: Traffic, stages: Stage[]): Steps<Map<Turn, Draft>> {
  const inputs = new Map<Turn | null, Draft>();
  const drafts = new Map<Turn, Draft>();
  for (const turn of turns.filter((one) => replayed.has(one))) {
    const { prompt, retoldBlocks } = turn;
    const call = unbilled(turn.call);
    const [parent, sibling] = [inputs.get(turn.parent) ?? null, inputs.get(turn.sibling) ?? null];
    const input: Draft = { turn, call, prompt, parent, sibling, retoldBlocks, added: [], fate: undefined };
    inputs.set(turn, input);
    drafts.set(
      turn,
      stages.reduce((rewritten, stage) => stage(rewritten), input),
    );
    yield;
  }
  return drafts;
}

function isUnchanged({ turn, call, prompt, fate }: Draft): boolean {
  const logged = turn.prompt;
  const isSame = (a: Block[], b: Block[]): boolean =>
    sameContents(a, b) && a.every(({ mark }, i) => mark === b[i]?.mark);
  const keys = ['messages', 'params', 'caching', 'model'] as const;
  return (
    !fate &&
    call.exchange === turn.call.exchange &&
    keys.every((key) => prompt[key] === logged[key]) &&
    isSame(prompt.tools, logged.tools) &&
    isSame(prompt.system, logged.system)
  );
}

/** No bill has a say in what is read. */
function* simulated(traffic: Traffic, drafts: Map<Turn, Draft>): Steps<Replay> {
  const { turns, counted, store } = traffic;
  const analysis = traffic.blankAnalysis();
  const sizes = new DraftSizes(store.block('', PROSE, 'user').content);
  const sent = new Map<Draft | null, Turn>();
  const counts = { addedTokens: 0, searches: 0, droppedRequests: 0 };
  const byTurn: Replayed[] = [];
  const requests: Turn[] = [];

  const send = (draft: Draft, figures: Replayed): void => {
    if (draft.parent && !sent.has(draft.parent)) send(draft.parent, figures);
    const isSearch = draft.fate === 'search';
    const parent = sent.get(draft.parent) ?? null;
    const link = {
      parent,
      retoldBlocks: draft.retoldBlocks,
      reset: draft.turn.reset && draft.parent?.fate !== 'search',
    };
    const turn = analysis.addLinked(draft.call, draft.prompt, link, undefined, sizes.of(draft));
    sent.set(draft, turn);
    if (!counted.has(draft.turn)) return;
    requests.push(turn);
    if (draft.call.failed) return;
    const { split, price } = turn;
    const output = isSearch ? SEARCH_OUTPUT_TOKENS : (draft.turn.call.usage?.output ?? 0);
    figures.usd = sumUsd([figures.usd, price && inputCost(split, price) + (output * price.output) / 1e6]);
    figures.weight += inputCost(split, USUAL_PRICE);
    figures.prompt ||= split.prompt;
    figures.read += split.read;
    figures.uncached += split.prompt - split.read;
    counts.addedTokens += addedTokens(draft);
    counts.searches += Number(isSearch);
  };

  for (const turn of turns) {
    const figures: Replayed = { usd: 0, weight: 0, prompt: 0, read: 0, uncached: 0 };
    byTurn.push(figures);
    const draft = drafts.get(turn);
    if (!draft) continue;
    if (draft.fate === 'dropped') counts.droppedRequests += Number(counted.has(turn));
    else send(draft, figures);
    yield;
  }

  const { misses, prompt, read, written, hitRate } = totalsOf(requests);
  const usd = sumUsd(byTurn.map((figures) => figures.usd));
  const outcome = { usd, misses, requests: requests.length, prompt, read, written, hitRate };
  return { ...counts, outcome, turns: byTurn, strikes: faultCounts(requests) };
}

export function finished<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function faultCounts(turns: Turn[]): Map<string, number> {
  const strikes = new Map<string, number>();
  for (const id of turns.flatMap(({ lost, verdict, faults }) =>
    lost > 0 || verdict !== 'uncached' ? faults.map(faultId) : [],
  )) {
    strikes.set(id, (strikes.get(id) ?? 0) + 1);
  }
  return strikes;
}
