import { Analysis } from './analysis/analysis';
import { BlockStore } from './apis/block-store';
import { readCall, type Call } from './apis/call';
import type { PriceOverrides } from './cache/prices';
import { findingsOf, type Finding } from './findings/findings';
import type { Exchange, Skipped } from './model/exchange';
import type { Rendering } from './model/rendering';
import type { Turn } from './turns/turn';

interface Logged {
  call: Call;
  /** The request's start, or without one that of the request before it in its file. */
  time: number;
  file: number;
  position: number;
}

/** The exchanges of one or more logs, in whatever order they arrive, and their analysis. */
export class Session {
  readonly store = new BlockStore();
  skipped: Skipped[] = [];
  private logged: Logged[] = [];
  private readonly byId = new Map<string, Logged>();
  private readonly files = new Map<string, { rank: number; time: number }>();
  private position = 0;
  private isSorted = true;
  private analysis: Analysis;

  constructor(public prices: PriceOverrides = {}) {
    this.analysis = new Analysis(this.store, prices);
  }

  add(exchange: Exchange): void {
    const call = readCall(exchange, this.store);
    if (!call) return;
    const file = this.files.get(exchange.source.file) ?? { rank: this.files.size, time: -Infinity };
    this.files.set(exchange.source.file, file);
    file.time = exchange.time ?? file.time;
    this.isSorted = false;
    const known = exchange.id === undefined ? undefined : this.byId.get(exchange.id);
    if (known) {
      Object.assign(known, { call, time: file.time });
      return;
    }
    const entry = { call, time: file.time, file: file.rank, position: this.position };
    this.position++;
    this.logged.push(entry);
    if (exchange.id !== undefined) this.byId.set(exchange.id, entry);
  }

  skip(skipped: Skipped): void {
    this.skipped.push(skipped);
  }

  /** Drops all that came from a file. */
  forget(file: string): void {
    const isFromIt = ({ call }: Logged): boolean => call.exchange.source.file === file;
    for (const [id, entry] of this.byId) if (isFromIt(entry)) this.byId.delete(id);
    this.logged = this.logged.filter((entry) => !isFromIt(entry));
    this.skipped = this.skipped.filter((skipped) => skipped.file !== file);
    const known = this.files.get(file);
    if (known) known.time = -Infinity;
    this.isSorted = false;
  }

  setPrices(prices: PriceOverrides): void {
    this.prices = prices;
    this.analysis = new Analysis(this.store, prices);
  }

  /** Gives some calls their rendering, or takes it away. Their turns and all later ones are analysed again. */
  setRenderings(renderings: Map<Call, Rendering | undefined>): void {
    for (const entry of this.logged) {
      if (!renderings.has(entry.call)) continue;
      entry.call = { ...entry.call, rendering: renderings.get(entry.call) };
      this.isSorted = false;
    }
  }

  /** Analyses at most `most` more calls. True once none is left, so a caller can take turns with other work. */
  advance(most: number): boolean {
    if (!this.isSorted) {
      this.logged.sort(
        (a, b) => (a.time === b.time ? 0 : a.time - b.time) || a.file - b.file || a.position - b.position,
      );
      const kept = this.analysis.matching((i) => this.logged[i]?.call);
      if (!this.analysis.rewind(kept)) this.analysis = new Analysis(this.store, this.prices);
      this.isSorted = true;
    }
    const done = this.analysis.length;
    let following = this.logged.length - done;
    for (const { call } of this.logged.slice(done, done + most)) {
      following--;
      this.analysis.add(call, following);
    }
    return this.analysis.length === this.logged.length;
  }

  turns(): Turn[] {
    this.advance(Infinity);
    return this.analysis.turns;
  }

  /** An analysis with an empty cache, for sending some of the turns again. */
  blankAnalysis(): Analysis {
    return this.analysis.blank();
  }

  findings(): Finding[] {
    return findingsOf(this.turns());
  }
}
