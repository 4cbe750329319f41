import { useEffect, useRef, useState } from 'preact/hooks';
import type { Fill, Part } from '../../src/core/parts/part';
import type { MapTurn } from '../../src/core/view/map';
import type { Sized, TurnLayout } from '../../src/core/view/map-layout';
import { useShared, type Piece, type PlacedLayout } from './shared';

export type LayoutOf = (turn: MapTurn | undefined) => PlacedLayout | undefined;

const TURNS_AT_ONCE = 48;
const MOST_KEPT = 600;

/** Loads the layouts of some turns, a few at a time. When the log changes, the old ones stand until new ones come. */
export function useLayouts(turns: MapTurn[]): LayoutOf {
  const { host, layouts: kept } = useShared();
  const [, redraw] = useState({});
  const isLoading = useRef(false);

  async function load(missing: MapTurn[]): Promise<void> {
    isLoading.current = true;
    const numbers = missing.map(({ n }) => n);
    // A log that has shrunk meanwhile lacks these turns, and its new rows are on their way.
    const answer = await host.ask('layouts', numbers).catch(() => undefined);
    for (const [index, turn] of missing.entries()) {
      const layout = answer?.turns[index];
      kept.delete(turn.n);
      kept.set(turn.n, { turn, layout: layout && placed(layout, answer.parts, turn.prompt) });
    }
    for (const oldest of [...kept.keys()].slice(0, -Math.max(MOST_KEPT, 2 * turns.length))) kept.delete(oldest);
    isLoading.current = false;
    redraw({});
  }

  useEffect(() => {
    const missing = turns.filter((turn) => kept.get(turn.n)?.turn !== turn);
    if (missing.length > 0 && !isLoading.current) void load(missing.slice(0, TURNS_AT_ONCE));
  });
  return (turn) => turn && kept.get(turn.n)?.layout;
}

function placed({ head, messages, ...marks }: TurnLayout, parts: Part[], prompt: number): PlacedLayout {
  const pieces: Piece[] = [];
  let position = 0;
  const add = (list: Sized[], scale: number): void => {
    for (const [index, size] of list) {
      pieces.push({ part: parts[index] as Part, start: position, end: position + size * scale });
      position += size * scale;
    }
  };
  add(head, 1);
  const messageSize = messages.reduce((sum, [, size]) => sum + size, 0);
  add(messages, Math.max(0, prompt - position) / Math.max(1, messageSize));
  return { ...marks, pieces };
}

export function pieceAt({ pieces }: PlacedLayout, token: number): Piece | undefined {
  return pieces.find(({ start, end }) => token >= start && token < end);
}

/** What became of the token at some position. */
export function fillAt({ read, written, lost }: MapTurn, layout: PlacedLayout | undefined, token: number): Fill {
  if (token < read) return 'read';
  const lostSpans = layout?.lostSpans ?? [[read, read + lost]];
  if (lostSpans.some(([start, end]) => token >= start && token < end)) return 'lost';
  return token < read + written ? 'written' : 'uncached';
}
