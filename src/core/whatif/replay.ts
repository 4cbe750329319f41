import { withoutBill } from '../apis/call';
import { once } from '../base/memoise';
import { sameContents, type Block } from '../model/block';
import { faultId } from '../model/fault';
import type { Turn } from '../turns/turn';
import type { Draft, Stage } from './draft';
import { figuresOf, moved, NO_FIGURES, outcomeOf, plus, settledSplit, type Figures } from './figures';
import type { Outcome } from './result';
import { sendAll, type Request, type Steps } from './sending';
import { addedTokens } from './sizes';
import type { Traffic } from './traffic';

export type { Steps };

export interface Replay {
  outcome: Outcome;
  /** One for each turn of the log. A turn that is not counted has zeros. */
  turns: Figures[];
  /** For each turn of the log, the size of its first request. */
  firstPrompts: number[];
  /** How often each fault occurred, by its id. */
  occurrences: Map<string, number>;
  addedTokens: number;
  searches: number;
}

const SEARCH_OUTPUT_TOKENS = 40;

const replaysOf = once<Traffic, Map<string, Replay>>(() => new Map());
const simulationsAsSent = new WeakMap<Traffic, Map<Turn, Request[]>>();

const unbilled = once(withoutBill);

/** Sends the traffic through some stages and then through an empty cache, once for each `key`. */
export function* replay(traffic: Traffic, key = '', stages: () => Stage[] = () => []): Steps<Replay> {
  const known = replaysOf(traffic);
  let result = known.get(key);
  if (!result) {
    const asSent = yield* simulateAsSent(traffic);
    const drafts = key ? yield* draftsOf(traffic, stages()) : [];
    const changed = drafts.every(isUnchanged) ? asSent : yield* sendAll(traffic, drafts);
    result = compared(traffic, asSent, changed);
    known.set(key, result);
  }
  return result;
}

/** The request that stands for each counted turn, with no change and no bill. */
export function* simulateAsSent(traffic: Traffic): Steps<Map<Turn, Request[]>> {
  let requests = simulationsAsSent.get(traffic);
  if (!requests) {
    requests = yield* sendAll(traffic, yield* draftsOf(traffic, []));
    simulationsAsSent.set(traffic, requests);
  }
  return requests;
}

function* draftsOf({ turns }: Traffic, stages: Stage[]): Steps<Draft[]> {
  const inputs = new Map<Turn | null, Draft>();
  const drafts: Draft[] = [];
  for (const turn of turns) {
    const { prompt, retoldBlocks } = turn;
    const call = unbilled(turn.call);
    const [parent, sibling] = [inputs.get(turn.parent) ?? null, inputs.get(turn.sibling) ?? null];
    const input: Draft = {
      turn,
      call,
      prompt,
      parent,
      sibling,
      retoldBlocks,
      added: [],
      fate: undefined,
      renewals: [],
    };
    inputs.set(turn, input);
    drafts.push(stages.reduce((rewritten, stage) => stage(rewritten), input));
    yield;
  }
  return drafts;
}

function isUnchanged({ turn, call, prompt, fate, renewals }: Draft): boolean {
  const logged = turn.prompt;
  const isSame = (a: Block[], b: Block[]): boolean =>
    sameContents(a, b) && a.every(({ mark }, i) => mark === b[i]?.mark);
  const keys = ['messages', 'params', 'caching', 'model'] as const;
  return (
    !fate &&
    !renewals.length &&
    call.exchange === turn.call.exchange &&
    keys.every((key) => prompt[key] === logged[key]) &&
    isSame(prompt.tools, logged.tools) &&
    isSame(prompt.system, logged.system)
  );
}

function compared({ turns }: Traffic, asSent: Map<Turn, Request[]>, changed: Map<Turn, Request[]>): Replay {
  const figures = turns.map((turn) => {
    const [before, after] = [asSent.get(turn), changed.get(turn)];
    if (!before?.[0] || !after) return NO_FIGURES;
    return moved(turn, totalOf(before, before[0].replayed), totalOf(after, before[0].replayed));
  });
  const requests = [...changed.values()].flat().filter(({ draft }) => !draft.call.failed);
  const own = requests.filter(({ isRenewal }) => !isRenewal);
  return {
    outcome: outcomeOf(figures),
    turns: figures,
    firstPrompts: turns.map((turn) => changed.get(turn)?.[0]?.replayed.split.prompt ?? 0),
    occurrences: faultCounts([...changed.values()].flat().map(({ replayed }) => replayed)),
    addedTokens: own.reduce((sum, { draft }) => sum + addedTokens(draft), 0),
    searches: own.filter(({ draft }) => draft.fate === 'search').length,
  };
}

/** The requests that stand for one turn of the log, whose replay as sent is `asSent`. */
function totalOf(requests: Request[], asSent: Turn): Figures {
  let total = NO_FIGURES;
  for (const { draft, replayed, isRenewal } of requests) {
    const { turn: logged, fate } = draft;
    const split = isRenewal ? replayed.split : settledSplit(replayed, logged, asSent);
    const output = fate === 'search' ? SEARCH_OUTPUT_TOKENS : (logged.call.usage?.output ?? 0);
    total = plus(total, figuresOf(replayed, split, isRenewal ? 0 : output, logged));
  }
  return total;
}

export function finished<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function faultCounts(turns: Turn[]): Map<string, number> {
  const occurrences = new Map<string, number>();
  for (const { lost, verdict, faults } of turns) {
    if (verdict === 'uncached' && !lost) continue;
    for (const id of faults.map(faultId)) occurrences.set(id, (occurrences.get(id) ?? 0) + 1);
  }
  return occurrences;
}
