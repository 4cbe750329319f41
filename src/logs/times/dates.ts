import { asText, type Json } from '../../core/base/json';
import type { Exchange } from '../../core/model/exchange';
import type { Readings } from './calendar';
import { isCoarse, timeOf } from './time';

export type When = Pick<Exchange, 'time' | 'coarseTime' | 'whyNoTime'>;

/** A smaller number is a duration, or counts from the start of a process in a unit that nothing shows. */
const EARLIEST = Date.UTC(2000, 0);
const MAX_LENGTH = 400;

let calendar: typeof import('./calendar') | undefined;

/** Reads the times in one file, however its logger wrote them. */
export class Dates {
  /** A time that was given as unknown can now be read, so the file has to be read again after `refresh`. */
  isStale = false;

  private order?: keyof Readings;
  private hadAmbiguous = false;

  async refresh(): Promise<void> {
    calendar ??= await import('./calendar');
    this.isStale = false;
  }

  /** The first of the values that is a time, or else the time in the words that stand before the record. */
  read(values: Iterable<Json | undefined>, prefix = ''): When {
    let failed: When = {};
    for (const value of values) {
      if (value === undefined || value === null) continue;
      const when = this.readValue(value);
      if (when.time !== undefined) return when;
      if (!failed.whyNoTime) failed = when;
    }
    const epoch = /(?<![\w.-])1\d{9}(\d{3}|\.\d+)?(?![\w-])/.exec(prefix)?.[0];
    let stated: typeof failed = {};
    if (/\d:\d\d/.test(prefix)) stated = this.readText(prefix, true);
    else if (epoch) stated = this.readValue(epoch);
    return stated.time !== undefined || !failed.whyNoTime ? stated : failed;
  }

  private readValue(value: Json): When {
    const text = asText(value).trim();
    // Fourteen digits are a date and a time run together.
    const time = /^20\d{12}$/.test(text) ? undefined : timeOf(value);
    if (time === undefined) return this.readText(text, false);
    return time < EARLIEST ? { whyNoTime: 'unreadable' } : { time, coarseTime: isCoarse(value) };
  }

  private readText(text: string, amongWords: boolean): When {
    this.isStale ||= !calendar;
    const found = calendar?.readings(text.slice(0, MAX_LENGTH), amongWords) ?? {};
    const { dayFirst, monthFirst } = found;
    if (dayFirst === undefined && monthFirst === undefined) return { whyNoTime: 'unreadable' };
    if (dayFirst === undefined || monthFirst === undefined) {
      this.isStale ||= this.hadAmbiguous && !this.order;
      this.order ??= dayFirst === undefined ? 'monthFirst' : 'dayFirst';
    } else if (dayFirst !== monthFirst && !this.order) {
      this.hadAmbiguous = true;
      return { whyNoTime: 'ambiguous' };
    }
    return { time: found[this.order ?? 'dayFirst'] ?? dayFirst ?? monthFirst, coarseTime: isCoarse(text) };
  }
}
