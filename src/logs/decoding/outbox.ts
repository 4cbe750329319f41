import type { Json } from '../../core/base/json';
import type { Exchange, Skipped, Source } from '../../core/model/exchange';
import { redactExchange } from '../credentials/redact';
import { doubtAbout } from './doubt';
import { hasUsage } from './unread';

export interface LogSink {
  exchange(exchange: Exchange): void;
  skipped(skipped: Skipped): void;
  /** A file was truncated, rotated, rewritten or deleted: forget what came from it; it is read again. */
  forget(file: string): void;
  progress?(doneBytes: number, totalBytes: number): void;
}

interface Tally {
  turns: number;
  /** One of them has token counts. */
  billed: boolean;
}

interface Version {
  exchange: Exchange;
  rank: number;
}

/**
 * Collects what decoders find and delivers it without credentials. Several files can describe one exchange, as a
 * forked transcript repeats its original: the fullest description is the one delivered.
 */
export class Outbox {
  /** Counts the calls to the sink. */
  delivered = 0;

  /** By id, one version from each file, the best first. */
  private readonly versions = new Map<string, Version[]>();
  private readonly exchanges = new Map<string | Exchange, Exchange>();
  private skips: Skipped[] = [];
  private readonly files = new Map<string, Tally>();

  constructor(private readonly sink: LogSink) {}

  /** A `copy` is one file's account of an exchange that another file is meant to hold. */
  add(exchange: Exchange, { copy = false } = {}): void {
    const { id, source, missing } = exchange;
    const tally = this.enlist(source.file);
    if (id === undefined || this.known(id)?.source.file !== source.file) tally.turns++;
    tally.billed ||= hasUsage(exchange);
    if (id === undefined) {
      this.exchanges.set(exchange, exchange);
      return;
    }
    const version = { exchange, rank: (missing?.length ?? 0) + Number(copy) };
    const versions = this.versions.get(id);
    if (versions) {
      const own = versions.findIndex((other) => other.exchange.source.file === source.file);
      versions[own < 0 ? versions.length : own] = version;
      if (versions.length > 1) versions.sort((a, b) => a.rank - b.rank);
    } else this.versions.set(id, [version]);
    if (!versions || versions[0] === version) this.exchanges.set(id, exchange);
  }

  tallyOf(file: string): Tally {
    return this.files.get(file) ?? { turns: 0, billed: false };
  }

  private enlist(file: string): Tally {
    const tally = this.tallyOf(file);
    this.files.set(file, tally);
    return tally;
  }

  known(id: string): Exchange | undefined {
    return this.versions.get(id)?.[0]?.exchange;
  }

  skip(skipped: Skipped): void {
    this.enlist(skipped.file);
    this.skips.push(skipped);
  }

  /** For a record that looks like a model call, and whose `kind` says that it is none. */
  doubt(kind: Json | undefined, source: Source): void {
    const skipped = doubtAbout(kind, source);
    if (skipped) this.skip(skipped);
  }

  forget(file: string): void {
    if (!this.files.has(file)) return;
    this.files.delete(file);
    for (const [key, { source }] of this.exchanges) if (source.file === file) this.exchanges.delete(key);
    this.skips = this.skips.filter((skipped) => skipped.file !== file);
    this.delivered++;
    this.sink.forget(file);
    for (const [id, versions] of this.versions) {
      const rest = versions.filter((version) => version.exchange.source.file !== file);
      if (rest[0] && rest[0] !== versions[0]) this.exchanges.set(id, rest[0].exchange);
      if (rest[0]) this.versions.set(id, rest);
      else this.versions.delete(id);
    }
  }

  /** Apart from decoding, so that a fault in the sink is not taken for a bad record. */
  deliver(): void {
    const exchanges = [...this.exchanges.values()];
    this.exchanges.clear();
    this.delivered += exchanges.length + this.skips.length;
    for (const skipped of this.skips.splice(0)) this.sink.skipped(skipped);
    for (const exchange of exchanges) this.sink.exchange(redactExchange(exchange));
  }
}
