import { setImmediate } from 'node:timers/promises';
import type { PriceOverrides } from '../../core/cache/prices';
import type { Finding } from '../../core/findings/findings';
import { threadingOf, type Threading } from '../../core/lineage/conversations';
import type { Exchange } from '../../core/model/exchange';
import { Session } from '../../core/session';
import { totalsOf } from '../../core/turns/totals';
import type { Turn } from '../../core/turns/turn';
import { expiryOf, overviewOf } from '../../core/view/overview';
import { latestMiss } from '../../core/view/pair';
import { scopeTo, worstTurnOf, type Scope } from '../../core/view/scope';
import { expandLogGlobs } from '../../logs/discovery/globs';
import { LogReader } from '../../logs/reader';
import { sinkOf } from '../../logs/session';
import { LogTemplate } from './log-template';
import { jsonBytes } from '../../core/base/json-bytes';
import type { LogEvent, LogSource } from './protocol';
import { Replays } from './replays';

/** While a long log is read, partial views of it are sent. One of fewer bytes would show too little. */
const FIRST_PARTIAL_BYTES = 1_500_000;
const LEAST_PARTIAL_GAP_MS = 400;
/** After a partial view, reading goes on for this many times as long as that view took. */
const READING_FACTOR = 4;
/** From here on the whole view is nearly as quick to come. */
const LAST_PARTIAL_PERCENT = 60;
const GLOB_INTERVAL_MS = 3000;
const RECENT_TURNS = 10;
const TURNS_AT_ONCE = 100;

/** One log, read and then followed, with an event after each change. */
export class FollowedLog {
  readonly session: Session;
  readonly replays: Replays;
  readonly template: LogTemplate;
  private readonly closed = new AbortController();
  /** The files and folders that are read, with the matches of the patterns so far. */
  readonly paths: Set<string>;
  private readonly reader: LogReader;
  /** What takes a pass over all turns, kept until the log changes. */
  private wholeLogResults: { findings: Finding[]; threading: Threading } | undefined;
  private isOpening = true;
  private nextPartial = 0;
  private percentRead = 0;

  constructor(
    private readonly source: LogSource,
    prices: PriceOverrides,
    private conversation: number | null,
    private readonly emit: (event: LogEvent) => void,
    templateFile: string | null,
  ) {
    this.session = new Session(prices);
    this.template = new LogTemplate(this.session, templateFile, (error) => this.report(error));
    this.paths = new Set(source.paths);
    this.replays = new Replays(this.session, () => this.scope(), this.closed.signal, emit);
    const progress = (done: number, total: number): void => {
      if (!this.isOpening || done >= total) return;
      const percent = Math.floor((100 * done) / total);
      if (percent > this.percentRead) emit({ type: 'progress', share: done / total });
      this.percentRead = percent;
      const isWorthIt = done >= FIRST_PARTIAL_BYTES && percent < LAST_PARTIAL_PERCENT;
      if (isWorthIt && performance.now() >= this.nextPartial) this.send(false);
    };
    const sink = sinkOf(this.session);
    const exchange = (one: Exchange): void => {
      this.wholeLogResults = undefined;
      sink.exchange(one);
    };
    const forget = (file: string): void => {
      this.wholeLogResults = undefined;
      sink.forget(file);
    };
    this.reader = new LogReader(source.paths, { ...sink, exchange, forget, progress }, { live: true });
  }

  async open(): Promise<void> {
    const { signal } = this.closed;
    const { globs } = this.source;

    await (globs ? this.readMatches(globs) : this.reader.read(signal));
    this.isOpening = false;
    if (signal.aborted) return;
    const stop = this.reader.watch((error) => (error ? this.report(error) : void this.publish()));
    const timer = globs && setInterval(() => void this.readMatches(globs), GLOB_INTERVAL_MS);
    signal.addEventListener('abort', () => {
      stop();
      clearInterval(timer);
    });
    await this.publish();
  }

  close(): void {
    this.closed.abort();
    this.template.close();
  }

  /** The findings of the whole log. */
  findings(): Finding[] {
    return this.resultsOfWholeLog().findings;
  }

  scope(): Scope {
    const { findings, threading } = this.resultsOfWholeLog();
    return scopeTo(this.conversation, this.session.turns(), findings, threading);
  }

  reprice(prices: PriceOverrides): Promise<void> {
    this.session.setPrices(prices);
    this.wholeLogResults = undefined;
    return this.publish();
  }

  async useTemplate(choice: string | null): Promise<void> {
    await this.template.choose(choice);
    this.wholeLogResults = undefined;
    await this.publish();
  }

  choose(conversation: number | null): void {
    this.conversation = conversation;
    this.send(!this.isOpening);
    if (!this.isOpening) this.replays.restart();
  }

  /** Analyses what is new in steps, so that a call from the host can come between. */
  private async publish(): Promise<void> {
    while (!this.closed.signal.aborted && !this.session.advance(TURNS_AT_ONCE)) await setImmediate();
    if (await this.template.update()) this.wholeLogResults = undefined;
    this.send(true);
    this.replays.outdate();
  }

  /** A match that is no log is reported and ends nothing, since the next one may be a log. */
  private async readMatches({ patterns, places }: NonNullable<LogSource['globs']>): Promise<void> {
    try {
      const fresh = (await expandLogGlobs(patterns, places)).filter((file) => !this.paths.has(file));
      if (!fresh.length) return;
      for (const file of fresh) this.paths.add(file);
      this.reader.add(fresh);
      await this.reader.read(this.closed.signal);
      await this.publish();
    } catch (error) {
      this.report(error as Error);
    }
  }

  private resultsOfWholeLog(): NonNullable<typeof this.wholeLogResults> {
    this.wholeLogResults ??= { findings: this.session.findings(), threading: threadingOf(this.session.turns()) };
    return this.wholeLogResults;
  }

  private report({ message }: Error): void {
    if (!this.closed.signal.aborted) this.emit({ type: 'error', message });
  }

  private send(isComplete: boolean): void {
    if (this.closed.signal.aborted) return;
    const start = performance.now();
    const turns = this.session.turns();
    const findings = this.findings();
    const scope = this.scope();
    const overview = overviewOf(turns, scope, this.session.skipped);
    const summary = {
      totals: scope.chosen ? totalsOf(turns) : overview.totals,
      shown: {
        conversation: scope.chosen?.title ?? null,
        totals: overview.totals,
        latestMiss: latestMiss(scope.turns)?.n ?? null,
      },
      recentHitRate: recentHitRate(turns),
      expires: expiryOf(scope.turns),
      findings: findings.map((finding) => ({
        ...finding,
        turns: undefined,
        turnCount: finding.turns.length,
        lastTurn: finding.turns.at(-1) ?? 0,
        worstTurn: worstTurnOf(finding, turns),
      })),
      latestMiss: latestMiss(turns)?.n ?? null,
      skipped: overview.skipped,
    };
    this.emit({ type: 'update', summary, overview: jsonBytes(overview), isComplete });
    // Files that overlap in time are analysed anew for each partial view, which must not crowd out the reading.
    const end = performance.now();
    this.nextPartial = end + Math.max(LEAST_PARTIAL_GAP_MS, READING_FACTOR * (end - start));
  }
}

function recentHitRate(turns: Turn[]): number | null {
  const recent = turns
    .filter(({ verdict, lost }) => verdict === 'hit' || (verdict !== 'first' && lost > 0))
    .slice(-RECENT_TURNS);
  return recent.length < RECENT_TURNS / 2 ? null : totalsOf(recent).hitRate;
}
