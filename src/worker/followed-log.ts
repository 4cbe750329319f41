import { setImmediate } from 'node:timers/promises';
import { expandLogGlobs } from '../capture/logs/discover';
import { LogReader, type LogSink } from '../capture/logs/reader';
import { sinkOf } from '../capture/logs/session';
import type { PriceOverrides } from '../core/cache/prices';
import { findingsOf } from '../core/findings';
import { Session } from '../core/session';
import { totalsOf } from '../core/totals';
import type { Turn } from '../core/turn';
import { expiryOf, overviewOf } from '../core/view/overview';
import { telling } from '../core/view/pair';
import type { LogEvent, LogSource } from './protocol';
import { Replays } from './replays';

const PARTIAL_MS = 400;
const GLOB_MS = 3000;
const RECENT_TURNS = 10;
const TURNS_AT_ONCE = 100;

/** One log, read and then followed, with an event after each change. */
export class FollowedLog {
  readonly session: Session;
  readonly replays: Replays;
  private readonly closed = new AbortController();
  private readonly files = new Set<string>();
  private nextPartial = 0;

  constructor(
    private readonly source: LogSource,
    prices: PriceOverrides,
    private readonly emit: (event: LogEvent) => void,
  ) {
    this.session = new Session(prices);
    this.replays = new Replays(this.session, this.closed.signal, (savings) => emit({ type: 'savings', savings }));
  }

  async open(): Promise<void> {
    const { paths, globs } = this.source;
    if (paths.length) await this.follow(paths);
    if (globs) {
      await this.followMatches(globs);
      const timer = setInterval(() => void this.followMatches(globs), GLOB_MS);
      this.closed.signal.addEventListener('abort', () => clearInterval(timer));
    }
    await this.publish();
  }

  close(): void {
    this.closed.abort();
  }

  /** Analyses what is new in steps, so that a call from the host can come between. */
  async publish(): Promise<void> {
    while (!this.closed.signal.aborted && !this.session.advance(TURNS_AT_ONCE)) await setImmediate();
    this.send(true);
    this.replays.outdate();
  }

  private async follow(paths: string[]): Promise<void> {
    const { session } = this;
    const { signal } = this.closed;
    let isFirstRead = true;
    const sink: LogSink = {
      ...sinkOf(session),
      progress: (done, total) => {
        if (!isFirstRead || done >= total || performance.now() < this.nextPartial) return;
        this.emit({ type: 'progress', share: done / total });
        this.send(false);
      },
    };
    const reader = new LogReader(paths, sink, { live: true });
    await reader.read(signal);
    isFirstRead = false;
    if (signal.aborted) return;
    const stop = reader.watch((error) =>
      error ? this.emit({ type: 'error', message: error.message }) : void this.publish(),
    );
    signal.addEventListener('abort', stop);
  }

  private async followMatches({ patterns, places }: NonNullable<LogSource['globs']>): Promise<void> {
    const fresh = (await expandLogGlobs(patterns, places)).filter((file) => !this.files.has(file));
    if (!fresh.length) return;
    for (const file of fresh) this.files.add(file);
    await this.follow(fresh).catch((error: Error) =>
      this.session.skip({ file: fresh[0] ?? '', line: 1, reason: error.message }),
    );
    await this.publish();
  }

  private send(isComplete: boolean): void {
    if (this.closed.signal.aborted) return;
    const start = performance.now();
    const turns = this.session.turns();
    const findings = findingsOf(turns);
    const overview = overviewOf(turns, findings, this.session.skipped);
    const summary = {
      totals: overview.totals,
      recentHitRate: recentHitRate(turns),
      expires: expiryOf(turns),
      findings: findings.map(({ turns: struck, ...finding }) => ({
        ...finding,
        turnCount: struck.length,
        lastTurn: struck.at(-1) ?? 0,
      })),
      latestMiss: telling(turns, 'latest')?.n ?? null,
    };
    this.emit({ type: 'update', summary, overview: JSON.stringify(overview), isComplete });
    // Files that overlap in time are analysed anew for each partial view, which must not crowd out the reading.
    const end = performance.now();
    this.nextPartial = end + Math.max(PARTIAL_MS, end - start);
  }
}

function recentHitRate(turns: Turn[]): number | null {
  const recent = turns
    .filter(({ verdict, lost }) => verdict === 'hit' || (verdict !== 'first' && lost > 0))
    .slice(-RECENT_TURNS);
  return recent.length < RECENT_TURNS / 2 ? null : totalsOf(recent).hitRate;
}
