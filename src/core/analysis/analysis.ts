import type { BlockStore } from '../apis/block-store';
import type { Call } from '../apis/call';
import { Journal } from '../base/journal';
import { isInflated } from '../cache/estimate';
import { keyParams } from '../cache/key-params';
import type { PriceOverrides } from '../cache/prices';
import { rulesOf } from '../cache/rules';
import { scopeOf } from '../cache/scope';
import { CacheSimulator, type CacheRequest } from '../cache/simulator';
import { type Sizes } from '../cache/sizes';
import { breakpointInvalid } from '../causes/breakpoint-invalid';
import { assemble } from '../lineage/assemble';
import { Lineage } from '../lineage/lineage';
import { Prefixes } from '../model/prefixes';
import type { Prompt } from '../model/prompt';
import { billOf } from '../turns/bill';
import type { Link, Simulated, Turn } from '../turns/turn';
import { diagnose, type Diagnosis } from './diagnosis';
import { simulateEngine } from './engine';
import { withRenderedRead } from './rendered';
import { review } from './review';
import { isUnknown } from './verdict';

/** So many earlier times in whole seconds show that a logger rounds. */
const ROUND_TIMES = 4;

/**
 * Turns calls into turns, one at a time and in order of their start. A turn is judged by those before it. A review of
 * the whole log then revises some, and is undone before the next one is added.
 */
export class Analysis {
  private readonly added: Turn[] = [];
  private readonly journal = new Journal();
  private readonly revisions = new Journal();
  private isReviewed = false;
  private readonly prefixes: Prefixes;
  private readonly lineage: Lineage;
  private readonly simulator: CacheSimulator;

  constructor(
    private readonly store: BlockStore,
    private readonly prices: PriceOverrides,
    log?: Prefixes,
  ) {
    this.prefixes = new Prefixes(this.journal, log);
    this.lineage = new Lineage(this.journal, this.prefixes);
    this.simulator = new CacheSimulator(this.journal, this.prefixes);
  }

  get turns(): Turn[] {
    this.review();
    return this.added;
  }

  review(): void {
    if (this.isReviewed) return;
    this.revisions.beginTurn(0);
    review(this.added, (turn, changes) => {
      for (const key of Object.keys(changes) as (keyof Turn)[]) this.revisions.set(turn, key, changes[key] as never);
    });
    this.isReviewed = true;
  }

  get length(): number {
    return this.added.length;
  }

  /** How many turns at the start stand for the calls that `callAt` gives. */
  matching(callAt: (index: number) => Call | undefined): number {
    const stale = this.added.findIndex(({ call }, i) => call !== callAt(i));
    return stale < 0 ? this.added.length : stale;
  }

  /** An analysis with an empty cache, for sending these prompts again. */
  blank(): Analysis {
    return new Analysis(this.store, this.prices, this.prefixes);
  }

  /** `following` says how many calls are known to come after it. */
  add(call: Call, following = 0): Turn {
    this.undoReview();
    this.journal.beginTurn(following);
    const prompt = assemble(call, this.lineage.baseOf(call), this.store);
    const turn = this.addLinked(call, prompt, this.lineage.link(call, prompt));
    if (!call.failed) this.lineage.index(turn);
    if (isUnknown(turn)) turn.verdict = 'unknown';
    return turn;
  }

  /** Adds a call whose whole prompt and parent are known already. */
  addLinked(call: Call, prompt: Prompt, link: Link, n?: number, sizes?: Sizes): Turn {
    const simulated = this.simulate(call, prompt, link, n, sizes);
    const diagnosis = this.diagnose(simulated);
    const invalid = call.failed ? [] : breakpointInvalid(simulated);
    return this.record(
      simulated,
      invalid.length ? { ...diagnosis, faults: [...diagnosis.faults, ...invalid] } : diagnosis,
    );
  }

  /** The first of the three steps of adding a call: sends it through the cache. `record` must follow. */
  simulate(call: Call, prompt: Prompt, link: Link, n = this.added.length + 1, sizes?: Sizes): Simulated {
    this.undoReview();
    const { time, coarseTime, firstByteMs } = call.exchange;
    const { usage, firstPass } = call;
    const { parent, retoldBlocks, reset } = link;
    const rules = rulesOf(call, prompt);
    const params = keyParams(prompt, rules, parent, this.added.at(-1));
    const isExact = !coarseTime && !this.looksRounded(time);
    const ranServerTools = usage && firstPass && usage !== firstPass;
    const request: CacheRequest = {
      prompt,
      params,
      rules,
      scope: scopeOf(call),
      timing: { n, time, isExact, firstByteMs },
      continues: (writer) => goesOnFrom(writer, parent, prompt),
      usage: isInflated(call, prompt, rules) ? null : firstPass,
      storedByTools: ranServerTools ? (firstPass.read ?? 0) + (usage.written ?? 0) : undefined,
      failed: call.failed,
      sizes,
    };
    const cache = rules.engine ? simulateEngine(this.simulator, request, link) : this.simulator.run(request);
    return { n, call, prompt, rules, params, cache: withRenderedRead(cache, call), parent, retoldBlocks, reset };
  }

  diagnose(simulated: Simulated): Diagnosis {
    return diagnose(simulated, this.lineage, this.added);
  }

  /** Prices a request, and makes it the newest turn. */
  record(simulated: Simulated, diagnosis: Diagnosis): Turn {
    const { split, price, pricing, usd, wastedUsd } = billOf(simulated, diagnosis, this.prices);
    // Spreads would give each turn a hidden class of its own, and slow down all that reads one.
    const turn: Turn = {
      n: simulated.n,
      call: simulated.call,
      prompt: simulated.prompt,
      rules: simulated.rules,
      params: simulated.params,
      cache: simulated.cache,
      parent: simulated.parent,
      retoldBlocks: simulated.retoldBlocks,
      reset: simulated.reset,
      verdict: diagnosis.verdict,
      lost: diagnosis.lost,
      faults: diagnosis.faults,
      excuse: diagnosis.excuse,
      sibling: diagnosis.sibling,
      mismatch: diagnosis.mismatch,
      epoch: diagnosis.epoch,
      unreadWrite: 0,
      split,
      price,
      pricing,
      usd,
      wastedUsd,
      continued: false,
    };
    if (!turn.call.failed) this.lineage.add(turn);
    this.added.push(turn);
    return turn;
  }

  /** Forgets all but the first `count` turns. False where that is too far back, and the analysis is unchanged. */
  rewind(count: number): boolean {
    this.undoReview();
    if (!this.journal.rewind(this.added.length - count)) return false;
    this.added.length = count;
    return true;
  }

  /** Some loggers round to seconds but still write ".000". */
  private looksRounded(time: number | undefined): boolean {
    if (!isWholeSecond(time)) return false;
    let timesVary = false;
    for (let i = Math.max(0, this.added.length - ROUND_TIMES); i < this.added.length; i++) {
      const earlier = this.added[i]?.call.exchange.time;
      if (!isWholeSecond(earlier)) return false;
      timesVary ||= earlier !== this.added.at(-1)?.call.exchange.time;
    }
    return timesVary;
  }

  private undoReview(): void {
    if (this.isReviewed) this.revisions.rewind(1);
    this.isReviewed = false;
  }
}

/** Whether a request goes on from the reply of turn `n`. */
function goesOnFrom(n: number, parent: Turn | null, prompt: Prompt): boolean {
  let turn = parent;
  while (turn && turn.n > n) turn = turn.parent;
  return turn?.n === n && turn.prompt.messages.length < prompt.messages.length;
}

function isWholeSecond(ms = 0): boolean {
  return ms % 1000 === 0;
}
