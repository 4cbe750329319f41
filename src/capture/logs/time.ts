import type { Json } from '../../core/json';

const ISO_LIKE =
  /^(\d{4})[-/](\d\d)[-/](\d\d)[T _](\d\d?:\d\d(?::\d\d)?)(?:[.,](\d+))?\s*(Z|UTC|GMT)?([+-]\d\d)?:?(\d\d)?/i;

/** A time in epoch milliseconds, from ISO 8601 and its neighbours, an HTTP date, or an epoch in any common unit. */
export function timeOf(value: Json | undefined): number | undefined {
  if (typeof value === 'number') return fromEpoch(value);
  if (typeof value !== 'string') return undefined;
  const text = value.trim();
  if (/^\d+(\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  const time = Date.parse(toIso(text));
  return Number.isNaN(time) ? undefined : time;
}

function toIso(text: string): string {
  const match = ISO_LIKE.exec(text);
  if (!match || /[AP]M\b/i.test(text)) return /\d{4}.*\d:\d\d|\d:\d\d.*\d{4}/.test(text) ? text : '';
  const [, year, month, day, clock = '', fraction, , hours, minutes = '00'] = match;
  // A time with no zone is read as UTC, so that a log gives the same gaps on every machine.
  const zone = hours ? `${hours}:${minutes}` : 'Z';
  return `${year}-${month}-${day}T${clock.replace(/^\d:/, '0$&')}${fraction ? `.${fraction}` : ''}${zone}`;
}

/** Seconds, milliseconds, microseconds and nanoseconds lie a factor of 1,000 apart, so the size tells the unit. */
function fromEpoch(epoch: number): number | undefined {
  if (!(epoch >= 0 && epoch < 1e20)) return undefined;
  let time = epoch < 1e11 ? epoch * 1000 : epoch;
  while (time >= 1e14) time /= 1000;
  return Math.round(time);
}
