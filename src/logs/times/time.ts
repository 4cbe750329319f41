import { asText, type Json } from '../../core/base/json';

const USUAL = /^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const ISO = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:?\d\d)?$/;

/**
 * A time as programs write it, in epoch milliseconds: from ISO 8601, or an epoch in any common unit. A time with no
 * zone is read as UTC, so that a log gives the same gaps on every machine. `Dates` reads what people write.
 */
export function timeOf(value: Json | undefined): number | undefined {
  if (typeof value === 'number') return fromEpoch(value);
  if (typeof value !== 'string' || value.length > 100) return undefined;
  if (USUAL.test(value)) return Date.parse(value) || undefined;
  const text = value.trim();
  if (/^\d+(\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  const [, date, clock, zone = 'Z'] = ISO.exec(text) ?? [];
  const time = date ? Date.parse(`${date}T${clock}${zone}`) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

/** Whether a time is written in whole seconds. `09:15:00.000` is exact, and `09:15:00` is not. */
export function isCoarse(value: Json | undefined): true | undefined {
  return !/(:\d\d|\d{6})[.,]\d|^\d{12,13}$|^\d{15,}$/.test(asText(value).trim()) || undefined;
}

/** Seconds, milliseconds, microseconds and nanoseconds lie a factor of 1,000 apart, so the size tells the unit. */
function fromEpoch(epoch: number): number | undefined {
  if (!(epoch >= 0 && epoch < 1e20)) return undefined;
  let time = epoch < 1e11 ? epoch * 1000 : epoch;
  while (time >= 1e14) time /= 1000;
  return Math.round(time);
}
