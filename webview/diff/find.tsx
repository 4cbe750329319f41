import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count, plural } from '../../src/core/base/format';
import { patternOf } from '../../src/core/view/labels';
import { Link } from '../controls';
import { centre } from './centre';
import { Action } from './toolbar';

/** The blocks of a page that hold a text, the most telling first, and how many of them are unfolded. */
export interface Found {
  key: string;
  text: string;
  blocks: number[];
  opened: number;
}

export const FIRST_BLOCKS = 30;
const MOST_MATCHES = 5000;

interface Props {
  text: string;
  found: Found | undefined;
  /** The text of every open block has come. */
  isWhole: boolean;
  onText: (text: string) => void;
  onMore: (found: Found) => void;
  onClose: () => void;
}

/** The editor's own find widget sees only what is drawn. This one has the page unfold the matches first. */
export function FindBar({ text, found, isWhole, onText, onMore, onClose }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  const matches = useRef<Range[]>([]);
  const [{ current, total }, setPlace] = useState({ current: 0, total: 0 });
  const scrolledFor = useRef<number[]>(undefined);
  useLayoutEffect(() => {
    input.current?.select();
    return () => CSS.highlights.clear();
  }, []);

  const go = (index: number): void => {
    const { length } = matches.current;
    const next = length ? (index + length) % length : 0;
    setPlace({ current: next, total: length });
    centre(matches.current[next]);
  };
  // A range ends with its text node, so the matches are looked up again whenever the page is drawn.
  useLayoutEffect(() => {
    const ranges = found ? rangesOf(found.text) : [];
    matches.current = ranges;
    CSS.highlights.set('match', new Highlight(...ranges));
    CSS.highlights.set('current', new Highlight(...ranges.slice(current, current + 1)));
    if (found && isWhole && scrolledFor.current !== found.blocks) {
      scrolledFor.current = found.blocks;
      const block = document.querySelector(`[data-block="${found.blocks[0]}"]`);
      go(
        Math.max(
          0,
          ranges.findIndex((range) => block?.contains(range.startContainer)),
        ),
      );
    } else if (ranges.length !== total) {
      setPlace({ current: Math.max(0, Math.min(current, ranges.length - 1)), total: ranges.length });
    }
  });

  const unopened = found ? found.blocks.length - found.opened : 0;
  const none = found?.blocks.length ? 'Only the text diff shows it' : 'No results';
  return (
    <div class="find" role="search">
      <input
        ref={input}
        aria-label="Find in this diff"
        placeholder="Find, also in folded text"
        value={text}
        onInput={({ currentTarget }) => onText(currentTarget.value)}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && go(current + (shiftKey ? -1 : 1))}
      />
      <span class="figure dim" role="status">
        {found &&
          isWhole &&
          (total ? `${count(current + 1)} of ${count(total)}${total === MOST_MATCHES ? '+' : ''}` : none)}
      </span>
      {found && unopened > 0 && (
        <Link onClick={() => onMore({ ...found, opened: found.blocks.length })}>
          and in {plural(unopened, 'folded block')}
        </Link>
      )}
      <span class="grow" />
      <Action icon="arrow-up" label="Previous match (Shift+Enter)" disabled={!total} onClick={() => go(current - 1)} />
      <Action icon="arrow-down" label="Next match (Enter)" disabled={!total} onClick={() => go(current + 1)} />
      <Action icon="close" label="Close (Escape)" onClick={onClose} />
    </div>
  );
}

/** A match may run over many tokens, each a text node of its own. */
function rangesOf(text: string): Range[] {
  const ranges: Range[] = [];
  for (const paragraph of document.querySelectorAll('main .equal, main .side')) {
    const nodes: { node: Text; start: number }[] = [];
    let whole = '';
    const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode as Text;
      nodes.push({ node, start: whole.length });
      // A changed token spells out its white space.
      whole += node.parentElement?.classList.contains('changed') ? node.data.replace(/[·↵␍]/g, ' ') : node.data;
    }
    for (const { index, 0: match } of whole.matchAll(patternOf(text))) {
      const end = index + match.length;
      const from = nodes.findLast(({ start }) => start <= index);
      const to = nodes.findLast(({ start }) => start < end);
      if (!from || !to) continue;
      const range = new Range();
      range.setStart(from.node, index - from.start);
      range.setEnd(to.node, end - to.start);
      ranges.push(range);
      if (ranges.length === MOST_MATCHES) return ranges;
    }
  }
  return ranges;
}
