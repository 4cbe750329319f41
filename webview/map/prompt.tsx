import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count, plural } from '../../src/core/base/format';
import { withControlsShown } from '../../src/core/view/labels';
import type { MapTurn } from '../../src/core/view/map';
import { Icon } from '../icon';
import { TextLink } from './controls';
import { fillAt } from './layouts';
import { useAnswer, type PlacedLayout } from './shared';
import { FILLS, PART_ICONS, partName, pieceName } from './words';

interface Props {
  turn: MapTurn;
  layout: PlacedLayout;
  /** The id of the part to list alone, with its largest piece unfolded. */
  part: string | null;
  onShowAll: () => void;
}

/** Of more messages than this, the earlier ones are folded. */
const LAST_MESSAGES = 100;
const UNFOLD_FACTOR = 3;
/** Pixels that stay in view above the piece that is unfolded at first. */
const ROOM_ABOVE = 30;

/** A turn's prompt in cache order, piece by piece. */
export function PromptTab({ turn, layout, part, onShowAll }: Props): VNode {
  const texts = useAnswer('texts', [turn.n]);
  const element = useRef<HTMLDivElement>(null);
  const [most, setMost] = useState(LAST_MESSAGES);
  const [toggled, setToggled] = useState<Record<number, boolean>>({});
  const all = layout.pieces
    .map((piece, index) => ({ ...piece, index, tokens: piece.end - piece.start }))
    .filter(({ tokens }) => tokens > 0);
  const own = all.filter((piece) => piece.part.id === part);
  const largest = own.toSorted((a, b) => b.tokens - a.tokens)[0];
  const listed = largest ? own : all;
  const earlier = listed.filter((piece) => piece.part.layer === 'messages').slice(0, -most);
  const folded = new Set(earlier.filter((piece) => piece !== largest));
  const [firstFolded] = folded;
  useLayoutEffect(() => {
    // scrollIntoView would also scroll the editor's frame around the page.
    const pane = element.current?.parentElement;
    const unfolded = element.current?.querySelector('[aria-expanded=true]');
    if (!pane || !unfolded) return;
    pane.scrollTop += unfolded.getBoundingClientRect().top - pane.getBoundingClientRect().top - ROOM_ABOVE;
  }, [texts === undefined]);

  return (
    <div class="pieces" ref={element}>
      {largest && (
        <p class="pieces-scope dim">
          Only {withControlsShown(partName(largest.part))}.{' '}
          <TextLink onClick={onShowAll}>Show the whole prompt</TextLink>
        </p>
      )}
      {listed.map((piece) => {
        if (piece === firstFolded) {
          return (
            <button key="earlier" type="button" class="piece-head dim" onClick={() => setMost(most * UNFOLD_FACTOR)}>
              <Icon name="ellipsis" /> Show {plural(folded.size, 'earlier block')}
            </button>
          );
        }
        if (folded.has(piece)) return null;
        const { index, start, tokens } = piece;
        const source = texts?.[index];
        const text = source?.text;
        const isOpen = Boolean(text) && (toggled[index] ?? piece === largest);
        const fill = fillAt(turn, layout, start + tokens / 2);
        return (
          <div key={index}>
            <button
              type="button"
              class="piece-head"
              aria-expanded={text ? isOpen : undefined}
              onClick={() => setToggled({ ...toggled, [index]: !isOpen })}
            >
              <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} class={text ? '' : 'is-invisible'} />
              <Icon name={PART_ICONS[piece.part.kind]} />
              <b class="cut">{withControlsShown(pieceName(piece.part))}</b>
              <span class="dim cut grow">
                {source === null && 'The log does not hold this text.'}
                {source && !isOpen && withControlsShown(source.preview)}
              </span>
              <span class={`swatch paint-${fill}`} role="img" aria-label={FILLS[fill]} title={FILLS[fill]} />
              <span class="piece-tokens dim figure">{count(tokens)} tokens</span>
            </button>
            {isOpen && <pre class="plain-text">{withControlsShown(text ?? '')}</pre>}
          </div>
        );
      })}
    </div>
  );
}
