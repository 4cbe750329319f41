import { withoutBill, type Call } from '../apis/call';
import { once } from '../base/memoise';
import { sameContents, type Block } from '../model/block';
import { faultId } from '../model/fault';
import type { Turn } from '../turns/turn';
import type { Draft, RequestRewrite } from './draft';
import {
  asSentOf,
  figuresOf,
  moved,
  NO_FIGURES,
  outcomeOf,
  plus,
  settledSplit,
  type AsSent,
  type Figures,
} from './figures';
import type { ReplayFigures } from './result';
import { sendAll, type Request, type Steps } from './sending';
import { addedTokens } from './sizes';
import type { Traffic } from './traffic';

export type { Steps };

export interface Replay {
  outcome: ReplayFigures;
  /** One for each turn of the log. A turn that is not counted has zeros. */
  turns: Figures[];
  /** For each turn of the log, the size of its first request. */
  firstPrompts: number[];
  /** How often each fault occurred, by its id. */
  occurrences: Map<string, number>;
  addedTokens: number;
  searches: number;
}

/** The traffic with no change and no bill. Only figures are kept, so that the next replay has the memory. */
export interface BaselineReplay {
  replay: Replay;
  /** One for each turn of the log. Undefined for a turn that is not counted. */
  asSent: (AsSent | undefined)[];
}

const SEARCH_OUTPUT_TOKENS = 40;

const replaysOf = once<Traffic, Map<string, Replay>>(() => new Map());
const baselines = new WeakMap<Traffic, BaselineReplay>();
const unbilledCalls = once(({ turns }: Traffic) => turns.map(({ call }) => withoutBill(call)));

/** Sends the traffic through some stages and then through an empty cache, once for each `key`. */
export function* replay(traffic: Traffic, key = '', stages: () => RequestRewrite[] = () => []): Steps<Replay> {
  const baseline = yield* baselineOf(traffic);
  let result = key ? replaysOf(traffic).get(key) : baseline.replay;
  if (!result) {
    const drafts = yield* draftsOf(traffic, stages());
    if (drafts.every(isUnchanged)) result = baseline.replay;
    else result = compared(traffic, baseline.asSent, yield* sendAll(traffic, drafts));
    replaysOf(traffic).set(key, result);
  }
  return result;
}

export function* baselineOf(traffic: Traffic): Steps<BaselineReplay> {
  let baseline = baselines.get(traffic);
  if (!baseline) {
    const requests = yield* sendAll(traffic, yield* draftsOf(traffic, []));
    const asSent = traffic.turns.map((turn, i) => {
      const replayed = requests[i]?.[0]?.replayed;
      return replayed && traffic.counted.has(turn) ? asSentOf(turn, replayed) : undefined;
    });
    baseline = { replay: compared(traffic, asSent, requests), asSent };
    baselines.set(traffic, baseline);
  }
  return baseline;
}

function* draftsOf(traffic: Traffic, stages: RequestRewrite[]): Steps<Draft[]> {
  const calls = unbilledCalls(traffic);
  const inputs: Draft[] = [];
  const inputOf = (turn: Turn | null): Draft | null => (turn && inputs[turn.n - 1]) ?? null;
  const drafts: Draft[] = [];
  for (const turn of traffic.turns) {
    let draft: Draft = {
      turn,
      call: calls[turn.n - 1] as Call,
      prompt: turn.prompt,
      parent: inputOf(turn.parent),
      sibling: inputOf(turn.sibling),
      retoldBlocks: turn.retoldBlocks,
      added: [],
      fate: undefined,
      renewals: [],
    };
    inputs.push(draft);
    for (const stage of stages) draft = stage(draft);
    drafts.push(draft);
    yield;
  }
  return drafts;
}

function isUnchanged({ turn, call, prompt, fate, renewals }: Draft): boolean {
  const logged = turn.prompt;
  return (
    !fate &&
    !renewals.length &&
    call.exchange === turn.call.exchange &&
    prompt.messages === logged.messages &&
    prompt.params === logged.params &&
    prompt.caching === logged.caching &&
    prompt.model === logged.model &&
    isMarkedAlike(prompt.tools, logged.tools) &&
    isMarkedAlike(prompt.system, logged.system)
  );
}

function isMarkedAlike(a: Block[], b: Block[]): boolean {
  return a === b || (sameContents(a, b) && a.every(({ mark }, i) => mark === b[i]?.mark));
}

function compared({ turns }: Traffic, baseline: BaselineReplay['asSent'], changed: Request[][]): Replay {
  const counted = changed.map((requests, i) => (baseline[i] ? requests : []));
  const figures = turns.map((turn, i) => {
    const asSent = baseline[i];
    const requests = counted[i];
    return asSent && requests?.length ? moved(turn, asSent.settled, totalOf(requests, asSent)) : NO_FIGURES;
  });
  const all = counted.flat();
  const own = all.filter(({ draft, isRenewal }) => !draft.call.failed && !isRenewal);
  return {
    outcome: outcomeOf(figures),
    turns: figures,
    firstPrompts: counted.map((requests) => requests[0]?.replayed.split.prompt ?? 0),
    occurrences: faultCounts(all),
    addedTokens: own.reduce((sum, { draft }) => sum + addedTokens(draft), 0),
    searches: own.filter(({ draft }) => draft.fate === 'search').length,
  };
}

/** Of the requests that stand for one turn of the log. */
function totalOf(requests: Request[], asSent: AsSent): Figures {
  const figures = requests.map(({ draft: { turn: logged, fate }, replayed, isRenewal }) => {
    if (isRenewal) return figuresOf(replayed, replayed.split, 0, logged);
    const output = fate === 'search' ? SEARCH_OUTPUT_TOKENS : (logged.call.usage?.output ?? 0);
    return figuresOf(replayed, settledSplit(replayed, logged, asSent), output, logged);
  });
  return figures.reduce(plus);
}

export function finished<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function faultCounts(requests: Request[]): Map<string, number> {
  const occurrences = new Map<string, number>();
  for (const { replayed } of requests) {
    if (replayed.verdict === 'uncached' && !replayed.lost) continue;
    for (const id of replayed.faults.map(faultId)) occurrences.set(id, (occurrences.get(id) ?? 0) + 1);
  }
  return occurrences;
}
