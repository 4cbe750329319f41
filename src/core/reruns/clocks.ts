// A clock that has stopped still reads like a clock, but the model no longer gets the time.
import { isReply, type Block } from '../model/block';
import { blocksOf } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { isQuestion, newestOf } from './counterparts';
import { sentencesOf, type Sentence } from './sentences';

/** What one request shows on one clock. */
interface Reading {
  time: number;
  values: string[];
}

const DAY_MS = 86_400_000;
/** How long each way to write a time can stay the same, in milliseconds, finest first. */
const TICKS: [RegExp, number][] = [
  [/:\d\d[.,]\d\d|^\d{13}$|^\d{10}\.\d\d/, 10],
  [/:\d\d:\d\d|^\d{10}/, 1000],
  [/\d[:h]\d\d/, 60_000],
];
/** A program reads its clock a moment before it sends the request. */
const MOST_DELAY_MS = 5000;
const MOST_CLOCKS = 20;

/** The sentences that told the time on each question of the first run, and fall behind in the last. */
export function stoppedClocks(before: Turn[], after: Turn[]): Sentence[] {
  const [earlier, later] = [before.filter(isAsking), after.filter(isAsking)];
  return changingClocks(earlier).filter((clock) => {
    const [then, now] = [readingsOf(clock, earlier), readingsOf(clock, later)];
    const shown = new Set(now.flatMap(({ values }) => values));
    if (then.every(({ values }) => values.every((value) => shown.has(value)))) return false;
    return (lags(now) && !lags(then)) || (then.every(isOnTheDay) && now.some(isOfAnotherDay));
  });
}

/** Whether a running clock that showed this value must have moved on after so long. */
export function hasTicked(value: string, ms: number): boolean {
  const tick = TICKS.find(([form]) => form.test(value))?.[1] ?? DAY_MS;
  return ms > tick + Math.min(tick, MOST_DELAY_MS);
}

export function timesIn({ values }: Sentence): string[] {
  return values.flatMap(({ kind, text }) => (kind === 'clock' || kind === 'date' ? text : []));
}

function isAsking({ prompt, call }: Turn): boolean {
  return !call.failed && newestOf(prompt).some(isQuestion);
}

function changingClocks(turns: Turn[]): Sentence[] {
  const firsts = new Map<string, Sentence>();
  const changing = new Set<Sentence>();
  for (const { prompt } of turns) {
    for (const sentence of [...prompt.tools, ...prompt.system, ...newestOf(prompt)].flatMap(clocksIn)) {
      const first = firsts.get(sentence.masked);
      if (!first) firsts.set(sentence.masked, sentence);
      else if (first.words !== sentence.words) changing.add(first);
    }
  }
  return [...changing].slice(0, MOST_CLOCKS);
}

/** A history holds the older readings too, so the last one in a request counts. */
function readingsOf(clock: Sentence, turns: Turn[]): Reading[] {
  const showing = (block: Block): Sentence[] => clocksIn(block).filter(({ masked }) => masked.includes(clock.masked));
  return turns.flatMap(({ prompt, call: { exchange } }) => {
    const block = blocksOf(prompt).findLast((one) => showing(one).length > 0);
    return block && exchange.time !== undefined ? { time: exchange.time, values: showing(block).flatMap(timesIn) } : [];
  });
}

function clocksIn(block: Block): Sentence[] {
  if (isReply(block)) return [];
  const isResult = block.content.kind === 'result';
  return sentencesOf(block.content).filter((one) => (one.isReminder || !isResult) && timesIn(one).length > 0);
}

function lags(readings: Reading[]): boolean {
  const since = new Map(readings.toReversed().map(({ time, values }) => [values.join(), time]));
  return readings.some(({ time, values }) =>
    values.some((value) => hasTicked(value, time - (since.get(values.join()) ?? time))),
  );
}

function isOnTheDay(reading: Reading): boolean {
  return daysOff(reading).some((days) => days <= 2);
}

function isOfAnotherDay(reading: Reading): boolean {
  return daysOff(reading).length > 0 && !isOnTheDay(reading);
}

/** Only for dates that read one way. Their time zone is unknown, and so is the hour of a bare date. */
function daysOff({ time, values }: Reading): number[] {
  return values
    .filter((value) => /^\d{4}-\d\d-\d\d|[A-Z][a-z]{2}.* \d{4}/.test(value))
    .map((value) => Math.abs(Date.parse(value) - time) / DAY_MS)
    .filter(Number.isFinite);
}
