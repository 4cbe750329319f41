// Cuts a turn's prompt wherever its price or its fate changes.
import type { Price } from '../cache/cost';
import type { Turn } from '../turns/turn';
import type { Fill } from './part';

export interface Band {
  from: number;
  to: number;
  fill: Fill;
  rate: Exclude<keyof Price, 'output'>;
}

/** A prompt is read from its start. What it lost or wrote follows, and long-lived entries come before others. */
export function bandsOf({ split, lost }: Pick<Turn, 'split' | 'lost'>): Band[] {
  const { prompt, read } = split;
  const lostEnd = read + lost;
  const longEnd = read + split.writtenLong;
  const writtenEnd = read + split.written;
  const fillAt = (position: number): Fill => {
    if (position < read) return 'read';
    if (position < lostEnd) return 'lost';
    return position < writtenEnd ? 'written' : 'uncached';
  };
  const rateAt = (position: number): Band['rate'] => {
    if (position < read) return 'read';
    if (position < longEnd) return 'writeLong';
    return position < writtenEnd ? 'write' : 'input';
  };

  const bands: Band[] = [];
  let from = 0;
  for (const end of [read, lostEnd, longEnd, writtenEnd, prompt].sort((a, b) => a - b)) {
    const to = Math.min(end, prompt);
    if (to > from) bands.push({ from, to, fill: fillAt(from), rate: rateAt(from) });
    from = to;
  }
  return bands;
}
