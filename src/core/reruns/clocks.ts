// Tells whether the time in an edited program's prompts is still current and as precise as it was.
import type { Turn } from '../turns/turn';
import { isAsking } from './counterparts';
import type { OtherVersion } from './missing-text';
import type { Rerun } from './rerun';
import { isTime, type Sentence } from './sentences';

/** One version of a sentence, and the request that it was written for. */
export interface Reading {
  turn: Turn;
  sentence: Sentence;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** A program reads its clock a moment before it sends the request. */
const LONGEST_DELAY = 5 * SECOND;

/** A clock may count twelve hours. */
const HALF_DAY = 12 * HOUR;
/** Two runs may be in other time zones, and their clocks then differ by a multiple of this. */
const ZONE_STEP = 30 * MINUTE;

/** `9:30`, `09:30:15` or `9h30`. */
const TIME_OF_DAY = /(\d{1,2})[:h](\d\d)(?::(\d\d))?/;
/** A Unix time, in seconds or milliseconds. */
const EPOCH = /^(\d{10})(?:\d{3}|\.\d+)?$/;
/** `2026-03-05`, `March 5, 2026` or `5 March 2026`. */
const DATE = /\d{4}-\d\d-\d\d|[A-Z][a-z]{2,8} \d\d?(?:,? \d{4})?|\d\d? [A-Z][a-z]{2,8}(?: \d{4})?/;

/** Whether a sentence tells the time at which it is sent, and not that of an event. */
export function isRunning(readings: Reading[]): boolean {
  const asked = readings.filter(({ turn }) => isAsking(turn));
  let ticks = 0;
  let jumps = 0;
  for (const [i, { turn, sentence }] of asked.entries()) {
    const previous = asked[i - 1];
    if (!previous) continue;
    const clock = timeIn([sentence]);
    const previousClock = timeIn([previous.sentence]);
    if (disagree(previousClock, clock, timeOf(turn) - timeOf(previous.turn), HALF_DAY)) jumps++;
    else if (clock !== previousClock || unitOf(clock) === DAY) ticks++;
  }
  return ticks > jumps;
}

/** Whether a clock now shows only the date, or no longer the seconds. */
export function isCoarser({ sentence, parts }: OtherVersion): boolean {
  const clock = timeIn([sentence]);
  return clock !== '' && unitOf(timeIn(parts)) > unitOf(clock);
}

/** The requests on which a running clock is behind. */
export function staleReadings(versions: OtherVersion[], readings: Reading[], rerun: Rerun): OtherVersion[] {
  const off = versions.filter(({ sentence, turn, parts, repeat }) => {
    return disagree(timeIn([sentence]), timeIn(parts), timeOf(repeat) - timeOf(turn), ZONE_STEP);
  });
  // One slow request, such as a program's first, may be sent long after its clock was read.
  return off.length > 1 ? off : stopped(versions, readings, rerun);
}

/** The requests that show a time which an earlier request showed more than a tick ago. */
function stopped(versions: OtherVersion[], readings: Reading[], { pairs }: Rerun): OtherVersion[] {
  const differing = new Map(versions.map(({ turn, parts }) => [turn, timeIn(parts)]));
  const firstShown = new Map<string, Turn>();
  for (const { turn, sentence } of readings) {
    const repeat = pairs.get(turn);
    const clock = differing.get(turn) ?? timeIn([sentence]);
    if (repeat && isAsking(turn) && !firstShown.has(clock)) firstShown.set(clock, repeat);
  }
  return versions.filter(({ parts, repeat }) => {
    const unit = unitOf(timeIn(parts));
    const age = timeOf(repeat) - timeOf(firstShown.get(timeIn(parts)));
    return age > unit + Math.min(unit, LONGEST_DELAY);
  });
}

/** Whether two readings are not `elapsed` apart. Whole multiples of `period` do not count in the time of day. */
function disagree(clock: string, otherClock: string, elapsed: number, period: number): boolean {
  const dayError = Math.abs(dayOf(otherClock) - dayOf(clock) - elapsed);
  const unit = Math.max(unitOf(clock), unitOf(otherClock));
  if (dayError > (unit < DAY ? 2 * DAY : DAY - MINUTE)) return true;
  const error = Math.abs(timeOfDay(otherClock) - timeOfDay(clock) - elapsed) % period;
  return Math.min(error, period - error) > unit + LONGEST_DELAY;
}

function timeIn(sentences: Sentence[]): string {
  const times = sentences.flatMap(({ values }) => values.filter(isTime));
  return (times.find(({ kind }) => kind === 'clock') ?? times[0])?.text ?? '';
}

/** How long a time that is written so can stay the same. Fractions of a second do not count. */
function unitOf(clock: string): number {
  const time = TIME_OF_DAY.exec(clock);
  if (time?.[3] || EPOCH.test(clock)) return SECOND;
  if (time) return MINUTE;
  return /\d ?[ap]m\b/i.test(clock) ? HOUR : DAY;
}

// Each of these is NaN where it is not known, and no comparison with NaN holds.

function timeOfDay(clock: string): number {
  const [, hours, minutes, seconds = 0] = TIME_OF_DAY.exec(clock) ?? [];
  if (hours === undefined) return Number(EPOCH.exec(clock)?.[1]) * SECOND;
  return Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
}

function dayOf(clock: string): number {
  const date = DATE.exec(clock)?.[0] ?? '';
  return /\d{4}/.test(date) ? Date.parse(`${date} 00:00 UTC`) : NaN;
}

function timeOf(turn: Turn | undefined): number {
  return turn?.call.exchange.time ?? NaN;
}
