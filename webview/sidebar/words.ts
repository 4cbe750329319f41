// How times and waste read in the sidebar.
import { dollars, shortCount, waitingTime } from '../../src/core/base/format';

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function clockTime(time: number | null): string {
  return time === null ? '' : CLOCK.format(time);
}

/** Today needs no date. */
export function dayAndTime(time: number | null): string {
  if (time === null) return '';
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  return isToday ? CLOCK.format(time) : `${DAY.format(time)}, ${CLOCK.format(time)}`;
}

export function fullTime(time: number | null): string {
  return time === null ? '' : FULL.format(time);
}

export interface Waste {
  lost: number;
  unreadWrite: number;
  wastedUsd: number | null;
  wastedSeconds: number | null;
}

export function hasWaste({ lost, unreadWrite }: Waste): boolean {
  return lost + unreadWrite > 0;
}

/** In dollars. Without a price it is the time that a local engine took, or else the tokens. */
export function wasteText({ lost, unreadWrite, wastedUsd, wastedSeconds }: Waste): string {
  if (wastedUsd) return dollars(wastedUsd);
  return wastedSeconds ? waitingTime(wastedSeconds) : `${shortCount(lost + unreadWrite)} tokens`;
}

export function sumOfWaste(all: Waste[]): Waste {
  return {
    lost: all.reduce((sum, { lost }) => sum + lost, 0),
    unreadWrite: all.reduce((sum, { unreadWrite }) => sum + unreadWrite, 0),
    wastedUsd: sumOfDollars(all.map(({ wastedUsd }) => wastedUsd)),
    wastedSeconds: all.reduce((sum, { wastedSeconds }) => sum + (wastedSeconds ?? 0), 0),
  };
}

/** One unknown price makes the sum unknown. */
export function sumOfDollars(all: (number | null)[]): number | null {
  return all.includes(null) ? null : all.reduce<number>((sum, usd) => sum + (usd ?? 0), 0);
}

/** The facts that are there, on one line. */
export function dotted(...facts: (string | false | null | undefined)[]): string {
  return facts.filter(Boolean).join(' · ');
}
