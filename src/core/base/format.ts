// How figures read, the same in the terminal, the sidebar and a diagnostic.
import { startOf } from './graphemes';

const MOST_RANGES = 6;
const OTHER_THAN_ONE_SPACE = /\s{2,}|[^\S ]/g;

export function count(value: number): string {
  // toLocaleString would load the locale data, which takes longer than a short analysis.
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function shortCount(value: number): string {
  if (value < 1000) return String(Math.round(value));
  return value < 999_500 ? `${(value / 1000).toFixed(value < 99_950 ? 1 : 0)}k` : `${(value / 1e6).toFixed(1)}M`;
}

export function dollars(usd: number | null): string {
  if (usd === null) return 'price unknown';
  if (usd < 0) return `−${dollars(-usd)}`;
  if (usd > 0 && usd < 0.0005) return '<$0.001';
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export function percent(share: number | null): string {
  // Rounding must not turn a small loss into a perfect score.
  return share === null ? '–' : `${Math.min(Math.round(share * 100), share < 1 ? 99 : 100)}%`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  const [large, small, units] =
    whole < 3600
      ? [Math.floor(whole / 60), whole % 60, ['min', 's']]
      : [Math.floor(whole / 3600), Math.floor((whole % 3600) / 60), ['h', 'min']];
  return small ? `${large} ${units[0]} ${small} ${units[1]}` : `${large} ${units[0]}`;
}

export function waitingTime(seconds: number): string {
  if (seconds > 0 && seconds < 0.05) return '<0.1 s';
  return seconds > 0 && seconds < 9.95 ? `${seconds.toFixed(1)} s` : duration(seconds);
}

/** What misses cost: dollars, or on a self-hosted engine the time, or both where the user has given it a price. */
export function wasted({
  wastedUsd,
  wastedSeconds,
}: {
  wastedUsd: number | null;
  wastedSeconds: number | null;
}): string {
  if (wastedSeconds === null) return dollars(wastedUsd);
  return `${wastedUsd ? `${dollars(wastedUsd)} and ` : ''}${waitingTime(wastedSeconds)} of waiting`;
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** One line of at most `length` characters. */
export function excerpt(text: string, length = 60): string {
  const line = text
    .trimStart()
    .slice(0, length * 8)
    .replace(OTHER_THAN_ONE_SPACE, ' ')
    .trim();
  if (line.length <= length) return line;
  // A character takes at most two UTF-16 units.
  const chars = [...line.slice(0, 2 * (length + 1))];
  return chars.length > length ? `${startOf(line, chars.slice(0, length - 1).join('').length)}…` : line;
}

export function quote(text: string, length = 60): string {
  return `“${excerpt(text, length)}”`;
}

export function list(items: string[], most = 3): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

/** Rising turn numbers, as in "turns 3, 5 and 10–16". */
export function turnList(turns: number[]): string {
  const ranges: { from: number; to: number }[] = [];
  for (const n of turns) {
    const last = ranges.at(-1);
    if (last?.to === n - 1) last.to = n;
    else ranges.push({ from: n, to: n });
  }
  const named = ranges.map(({ from, to }) => (from === to ? String(from) : `${from}–${to}`));
  if (named.length > MOST_RANGES) return `${plural(turns.length, 'turn')} from ${turns[0]} to ${turns.at(-1)}`;
  return `${turns.length === 1 ? 'turn' : 'turns'} ${list(named, MOST_RANGES)}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A Markdown delimiter that is longer than any run of backticks in the text. */
export function backticks(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
