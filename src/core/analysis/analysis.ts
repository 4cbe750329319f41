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
import { changesBetween, type Changes } from '../diff/changes';
import { firstMismatch } from '../diff/mismatch';
import { assemble } from '../lineage/assemble';
import { Lineage } from '../lineage/lineage';
import { Prefixes } from '../model/prefixes';
import type { Prompt } from '../model/prompt';
import { cacheOrder } from '../providers/engines';
import { billOf } from '../turns/bill';
import { epochOf } from '../turns/epoch';
import type { Link, Simulated, Turn } from '../turns/turn';
import { judgeOnEngine, simulateEngine } from './engine';
import { judgeRendered, renderedMismatch, withRenderedRead } from './rendered';
import { review } from './review';
import { sharedHead } from './shared-head';
import { isUnknown, judge, judgeRefusal, type Judgement } from './verdict';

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

  /** Adds a call whose whole prompt and parent are known already, as in a replay. */
  addLinked(call: Call, prompt: Prompt, link: Link, n = this.added.length + 1, sizes?: Sizes): Turn {
    this.undoReview();
    const simulated = this.simulate(n, call, prompt, link, sizes);
    const { parent, retoldBlocks, reset } = link;
    const changes = parent ? changesBetween(parent, simulated, retoldBlocks) : undefined;
    const head = parent || call.failed ? undefined : sharedHead(simulated, this.lineage.recent(), this.added);
    let judgement: Judgement = { verdict: 'first', lost: head?.lost ?? 0, faults: head?.faults ?? [] };
    if (call.failed) judgement = judgeRefusal(simulated, changes);
    else if (reset) judgement = { verdict: 'reset', lost: 0, faults: [] };
    else if (parent && changes) judgement = this.judge(simulated, parent, changes);
    const invalid = call.failed ? [] : breakpointInvalid(simulated);
    if (invalid.length) judgement = { ...judgement, faults: [...judgement.faults, ...invalid] };
    const compared = changes ?? head?.changes;
    const mismatch = compared ? firstMismatch(compared, cacheOrder(simulated.rules)) : null;
    const { split, price, pricing, usd, wastedUsd } = billOf(simulated, judgement, this.prices);
    // Spreads would give each turn a hidden class of its own, and slow down all that reads one.
    const turn: Turn = {
      n,
      call,
      prompt,
      rules: simulated.rules,
      params: simulated.params,
      cache: simulated.cache,
      parent,
      retoldBlocks,
      reset,
      verdict: judgement.verdict,
      lost: judgement.lost,
      faults: judgement.faults,
      unreadWrite: 0,
      excuse: head?.excuse ?? null,
      split,
      price,
      pricing,
      usd,
      wastedUsd,
      sibling: head?.sibling ?? null,
      mismatch: renderedMismatch(call, judgement.faults) ?? mismatch,
      epoch: epochOf(prompt, parent, changes, this.added.at(-1)),
      continued: false,
    };
    if (!call.failed) this.lineage.add(turn);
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

  private judge(turn: Simulated, parent: Turn, changes: Changes): Judgement {
    return judgeRendered(turn, parent, changes, (shown) =>
      turn.rules.engine ? judgeOnEngine(turn, parent, shown, this.added) : judge(turn, parent, shown),
    );
  }

  /** Some loggers round to seconds but still write ".000". */
  private looksRounded(time: number | undefined): boolean {
    if (!isWholeSecond(time)) return false;
    const times = this.added.slice(-4).map((turn) => turn.call.exchange.time);
    return times.every(isWholeSecond) && times.some((other) => other !== times[0]);
  }

  private undoReview(): void {
    if (this.isReviewed) this.revisions.rewind(1);
    this.isReviewed = false;
  }

  private simulate(n: number, call: Call, prompt: Prompt, link: Link, sizes?: Sizes): Simulated {
    const { time, coarseTime, firstByteMs } = call.exchange;
    const { usage, firstPass } = call;
    const rules = rulesOf(call, prompt);
    const params = keyParams(prompt, rules, link.parent, this.added.at(-1));
    const isExact = !coarseTime && !this.looksRounded(time);
    const continues = (writer: number): boolean => {
      let turn = link.parent;
      while (turn && turn.n > writer) turn = turn.parent;
      return turn?.n === writer && turn.prompt.messages.length < prompt.messages.length;
    };
    const request: CacheRequest = {
      prompt,
      params,
      rules,
      scope: scopeOf(call),
      timing: { n, time, isExact, firstByteMs },
      continues,
      usage: isInflated(call, prompt, rules) ? null : firstPass,
      storedByTools:
        usage && firstPass && usage !== firstPass ? (firstPass.read ?? 0) + (usage.written ?? 0) : undefined,
      failed: call.failed,
      sizes,
    };
    const cache = rules.engine ? simulateEngine(this.simulator, request, link) : this.simulator.run(request);
    return {
      n,
      call,
      prompt,
      rules,
      params,
      cache: withRenderedRead(cache, call),
      parent: link.parent,
      retoldBlocks: link.retoldBlocks,
      reset: link.reset,
    };
  }
}

function isWholeSecond(ms = 0): boolean {
  return ms % 1000 === 0;
}
