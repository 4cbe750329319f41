import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { count, shortCount } from '../../src/core/base/format';
import { groupBy } from '../../src/core/base/group';
import { LAYER_TITLES } from '../../src/core/view/labels';
import { useSize } from './controls';
import type { Piece } from './shared';
import { ticksIn, type TokenRange } from './zoom';

interface Props {
  range: TokenRange;
  /** Those of the turn whose layers are named. */
  pieces?: Piece[];
  /** The id of the part to name. */
  part?: string | null;
}

const TICK_GAP = 56;
/** The first tick's label is the longest, and the last must end within the axis. */
const LABEL_WIDTH = 30;
const LAYER_GAP = 2;
/** The pixels that a layer needs for a short name, and for its whole name with its size. */
const ROOM_FOR_WORD = 28;
const ROOM_FOR_ALL = 120;

export function Axis({ range, pieces = [], part }: Props): VNode {
  const element = useRef<HTMLDivElement>(null);
  const { width } = useSize(element);
  const xOf = (token: number): number => Math.min(width, Math.max(0, ((token - range.start) / range.span) * width));
  const ticks = ticksIn(range, width, TICK_GAP).filter((tick) => xOf(tick) < width - LABEL_WIDTH);
  const named = pieces.find(({ part: { id }, start, end }) => id === part && xOf(end) > xOf(start));
  return (
    <div class="axis" ref={element} aria-hidden="true">
      {ticks.map((tick) => (
        <span key={tick} class="tick" style={{ left: `${xOf(tick)}px` }}>
          {tickLabel(tick)}
        </span>
      ))}
      {layersOf(pieces).map(({ name, start, end }) => (
        <Layer
          key={name}
          name={name}
          tokens={end - start}
          left={xOf(start)}
          width={xOf(end) - xOf(start) - LAYER_GAP}
        />
      ))}
      {named && (
        <span class="tag cut" style={{ left: `${(xOf(named.start) + xOf(named.end)) / 2}px` }}>
          {named.part.name}
        </span>
      )}
    </div>
  );
}

function Layer({
  name,
  tokens,
  left,
  width,
}: {
  name: string;
  tokens: number;
  left: number;
  width: number;
}): VNode | null {
  if (width < LAYER_GAP) return null;
  const shortName = name === LAYER_TITLES.system ? 'System' : name;
  return (
    <span class="layer" title={`${name}: ${count(tokens)} tokens`} style={{ left: `${left}px`, width: `${width}px` }}>
      {width >= ROOM_FOR_WORD && <b>{width >= ROOM_FOR_ALL ? name : shortName}</b>}
      {width >= ROOM_FOR_ALL && <span class="dim"> {shortCount(tokens)}</span>}
    </span>
  );
}

function tickLabel(tokens: number): string {
  if (tokens === 0) return '0 tokens';
  if (tokens % 100 !== 0) return count(tokens);
  return tokens < 1e6 ? `${tokens / 1000}k` : `${tokens / 1e6}M`;
}

/** A tool that was loaded amid the messages lies in their layer. */
function layersOf(pieces: Piece[]): { name: string; start: number; end: number }[] {
  const firstMessage = pieces.find(({ part }) => part.layer === 'messages')?.start ?? Infinity;
  const nameOf = ({ part, start }: Piece): string => {
    if (start >= firstMessage) return LAYER_TITLES.messages;
    return part.kind === 'unseen' ? part.name : LAYER_TITLES[part.layer];
  };
  return [...groupBy(pieces, nameOf)].map(([name, own]) => ({
    name,
    start: own[0]?.start ?? 0,
    end: own.at(-1)?.end ?? 0,
  }));
}
