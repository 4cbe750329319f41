import type { Turn } from './turn';

/** For each turn, how many of the tokens that it paid to write no later turn read. */
export function unreadWritesOf(turns: Turn[]): (turn: Turn) => number {
  const longestReads = new Map<number, number>();
  const credit = (writer: number, read: number): void => {
    longestReads.set(writer, Math.max(longestReads.get(writer) ?? 0, read));
  };
  for (const { call, cache, parent, split } of turns) {
    if (call.failed) continue;
    if (cache.entry) credit(cache.entry.writer.n, split.read);
    if (parent) credit(parent.n, split.read);
  }
  return ({ n, call, split: { read, written } }) => {
    if (call.failed) return 0;
    const used = Math.max(0, (longestReads.get(n) ?? 0) - read);
    return Math.max(0, written - used);
  };
}

/** For each turn, how much of its write counts as waste already: what it wrote again, or what a later turn lost of it. */
export function lostEntriesOf(turns: Turn[]): (turn: Turn) => number {
  const lostLater = new Map<Turn | null, number>();
  for (const { parent, sibling, lost } of turns) {
    const earlier = parent ?? sibling;
    if (lost) lostLater.set(earlier, Math.max(lostLater.get(earlier) ?? 0, lost));
  }
  return (turn) => Math.max(turn.lost, lostLater.get(turn) ?? 0);
}
