import { render } from '../diff/render';
import type { Block } from '../model/block';
import type { Turn } from '../turns/turn';
import { Layout } from './layout';
import { partOfLast } from './messages';
import type { PartText } from './part';

/** A part's text in one turn. Null where the log does not hold it, as for the provider's preamble. */
export function partText(turn: Turn, id: string): PartText | null {
  const { head, messages } = new Layout(turn);
  const sources = head.filter(({ part }) => part.id === id).map(({ source }) => source);
  const [first] = sources;
  if (first) return { turn: turn.n, path: first.block.path, text: sources.map((source) => source?.text).join('') };

  let largest: { block: Block; text: string } | undefined;
  for (let start = messages.history; start.last; start = start.parent) {
    if (partOfLast(start).id !== id || start.last.content.kind === 'gap') continue;
    const text = render(start.last.content);
    if (!largest || text.length > largest.text.length) largest = { block: start.last, text };
  }
  return largest ? { turn: turn.n, path: largest.block.path, text: largest.text } : null;
}
