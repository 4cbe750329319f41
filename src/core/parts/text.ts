import { render } from '../diff/render';
import type { History } from '../model/history';
import type { Turn } from '../turns/turn';
import type { HeadSegment } from './head';
import { Layout } from './layout';
import { partOfLast } from './messages';
import type { PartText } from './part';

type BlockText = Omit<PartText, 'turn'>;

/**
 * Lays a turn out, and gives the text of its parts by their ids. It is null where the log does not hold it, as for the
 * provider's preamble.
 */
export function partTextsOf(turn: Turn): (id: string) => PartText | null {
  const { head, messages } = new Layout(turn);
  return (id) => {
    const found = textInHead(head, id) ?? largestMessage(messages.history, id);
    return found ? { turn: turn.n, ...found } : null;
  };
}

/** Sections that share a heading are one part, and their texts are joined. */
function textInHead(head: HeadSegment[], id: string): BlockText | undefined {
  const sources = head.filter(({ part }) => part.id === id).map(({ source }) => source);
  const [first] = sources;
  return first && { path: first.block.path, text: sources.map((source) => source?.text).join('') };
}

function largestMessage(history: History, id: string): BlockText | undefined {
  let largest: BlockText | undefined;
  for (let start = history; start.last; start = start.parent) {
    if (partOfLast(start).id !== id || start.last.content.kind === 'gap') continue;
    const text = render(start.last.content);
    if (!largest || text.length > largest.text.length) largest = { path: start.last.path, text };
  }
  return largest;
}
