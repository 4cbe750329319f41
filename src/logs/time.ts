import { asText, type Json } from '../core/json';

const YEAR_FIRST = /^(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)[T _](\d\d?):?(\d\d)(?::?(\d\d))?(?:[.,](\d+))?(.*)$/i;
const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const ZONE = /Z$|UTC|GMT|\b[ECMP][SD]T\b|[+-]\d\d(:?\d\d)?$/i;

/**
 * A time in epoch milliseconds, from ISO 8601 and its neighbours, a date with a month's name, or an epoch in any common
 * unit. 01/02/2026 is no time, because it could be either of two days.
 */
export function timeOf(value: Json | undefined): number | undefined {
  if (typeof value === 'number') return fromEpoch(value);
  if (typeof value !== 'string' || value.length > 100) return undefined;
  const text = value.trim();
  if (/^\d+(\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  const [, year, month, day, hour, minute, second = '00', fraction = '0', rest = ''] = YEAR_FIRST.exec(text) ?? [];
  if (year)
    return fromText(
      `${year}/${month}/${day} ${hour}:${minute}:${second}.${fraction.padEnd(3, '0').slice(0, 3)} ${rest.replace(/\[.*/, '')}`,
    );
  return MONTH_NAME.test(text) && /\d{4}/.test(text) ? fromText(text) : undefined;
}

/** Whether a time is written in whole seconds. `09:15:00.000` is exact, and `09:15:00` is not. */
export function isCoarse(value: Json | undefined): true | undefined {
  const text = asText(value).trim();
  const isFine = /\d[.,]\d+\s*(\D|$)/.test(text.slice(8)) || /^\d{12,}$/.test(text);
  return (timeOf(value) !== undefined && !isFine) || undefined;
}

/** A time with no zone is read as UTC, so that a log gives the same gaps on every machine. */
function fromText(text: string): number | undefined {
  const time = Date.parse(ZONE.test(text) ? text : `${text} UTC`);
  return Number.isNaN(time) ? undefined : time;
}

/** Seconds, milliseconds, microseconds and nanoseconds lie a factor of 1,000 apart, so the size tells the unit. */
function fromEpoch(epoch: number): number | undefined {
  if (!(epoch >= 0 && epoch < 1e20)) return undefined;
  let time = epoch < 1e11 ? epoch * 1000 : epoch;
  while (time >= 1e14) time /= 1000;
  return Math.round(time);
}
