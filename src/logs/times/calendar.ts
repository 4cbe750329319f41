// Reads dates as people and locales write them. Loaded only for a log that has one.
import { DateTime, FixedOffsetZone, type Zone } from 'luxon';

/** A text's time under each order of day and month that fits it. Most fit both alike. */
export interface Readings {
  dayFirst?: number;
  monthFirst?: number;
}

/** Hours east of UTC. CST is read as North America's and IST as India's, which leaves the gaps right elsewhere. */
// prettier-ignore
const ZONES: Record<string, number> = {
  Z: 0, UTC: 0, GMT: 0, WET: 0, WEST: 1, BST: 1, CET: 1, CEST: 2, MEZ: 1, MESZ: 2, EET: 2, EEST: 3, MSK: 3, WAT: 1,
  SAST: 2, EAT: 3, GST: 4, PKT: 5, IST: 5.5, ICT: 7, WIB: 7, SGT: 8, HKT: 8, PHT: 8, AWST: 8, JST: 9, KST: 9,
  ACST: 9.5, ACDT: 10.5, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13, BRT: -3, ART: -3, AST: -4, ADT: -3, EST: -5, EDT: -4,
  CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7, AKST: -9, AKDT: -8, HST: -10,
};
const CLOCK = /(?<=^|[^\d:]|\d{4}:)(?<!\d)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:\s?([ap])\.?m\b\.?)?/i;
const ZONE = new RegExp(
  `^\\s*(?:(?:GMT|UTC)?([+-]\\d\\d?):?(\\d\\d)?\\b|\\[?([A-Z][a-z]+/[\\w/+-]+)|(${Object.keys(ZONES).join('|')}|z)\\b)`,
);
const WEEKDAY = /\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*/i;
const STAMPS = ['yyyyMMdd_HHmmss', 'yyyyMMdd-HHmmss', 'yyyy-MM-dd_HH-mm-ss', "yyyy-MM-dd'T'HH-mm-ss", 'yyyyMMddHHmmss'];
const PLAIN = ['yyyy M d', 'yyyyMMdd', 'MMM d yyyy', 'MMMM d yyyy', 'd MMM yyyy', 'd MMMM yyyy'];
const OPTIONS = { zone: 'utc', locale: 'en-US' };
const MOST_DATE_WORDS = 4;

/** With `amongWords`, the time may stand anywhere in the text, as in a logger's prefix. */
export function readings(text: string, amongWords = false): Readings {
  const clock = CLOCK.exec(text);
  if (!clock) return amongWords ? {} : stamp(text);
  const after = text.slice(clock.index + clock[0].length);
  const named = ZONE.exec(after);
  const rest = after.slice(named?.[0].length);
  // Unix's `date` puts the year last. JavaScript and Go name the zone a second time.
  const year = /^\s+\d{4}\b/.exec(rest)?.[0] ?? '';
  if (!amongWords && !named && rest.slice(year.length).trim()) return {};

  const [, hours, minute, second = 0, fraction = '0', half] = clock;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  const millisecond = Number(fraction.padEnd(3, '0').slice(0, 3));
  const on = (date: string, formats: string[]): number | undefined => {
    const day = firstFit(date, formats)?.toObject();
    const units = { ...day, hour, minute: Number(minute), second: Number(second), millisecond };
    return day && millisOf(DateTime.fromObject(units, { zone: zoneOf(named) }));
  };

  const before = text.slice(0, clock.index);
  const words = before
    .replace(WEEKDAY, '')
    .replace(/(?<=\d)(T$|st\b|nd\b|rd\b|th\b)|\bat\b|[年月日]/gi, ' ')
    .split(/[\s\p{P}|=]+/u)
    .filter(Boolean);
  const tails = amongWords ? Array.from({ length: MOST_DATE_WORDS }, (_, i) => words.slice(-1 - i)) : [words];
  for (const date of tails.flatMap((tail) => [tail.join(' '), tail.join(' ') + year])) {
    const plain = on(date, PLAIN);
    const dayFirst = plain ?? on(date, ['d M yyyy', 'd M yy']);
    // No locale puts the month first between dots.
    const monthFirst = plain ?? (/\d\.\s?\d\d?\./.test(before) ? dayFirst : on(date, ['M d yyyy', 'M d yy']));
    if (dayFirst ?? monthFirst) return { dayFirst, monthFirst };
  }
  return {};
}

/** A time as it is written in a file's name, with no colon. */
function stamp(text: string): Readings {
  const time = millisOf(/\dT\d{4}/.test(text) ? DateTime.fromISO(text, OPTIONS) : firstFit(text, STAMPS));
  return { dayFirst: time, monthFirst: time };
}

function firstFit(text: string, formats: string[]): DateTime | undefined {
  for (const format of formats) {
    const date = DateTime.fromFormat(text, format, OPTIONS);
    if (date.isValid) return date;
  }
  return undefined;
}

function millisOf(date: DateTime | undefined): number | undefined {
  return date?.isValid ? date.toMillis() : undefined;
}

function zoneOf(named: RegExpExecArray | null): Zone | string {
  const [, hours, minutes = '0', place, short = 'Z'] = named ?? [];
  if (hours) return FixedOffsetZone.instance(Number(hours) * 60 + Number(hours[0] + minutes));
  return place ?? FixedOffsetZone.instance((ZONES[short] ?? 0) * 60);
}
