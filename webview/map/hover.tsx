import type { VNode } from 'preact';
import { count } from '../../src/core/base/format';
import { withControlsShown } from '../../src/core/view/labels';
import type { MapTurn } from '../../src/core/view/map';
import { fillAt, pieceAt } from './layouts';
import type { PlacedLayout } from './shared';
import { FILLS, pieceName } from './words';

/** The pointer, over a bar. */
export interface Pointer {
  turn: MapTurn;
  token: number;
  x: number;
  y: number;
}

const POINTER_GAP_PX = 14;

/** Names the block under the pointer. */
export function Hover({ pointer, layout }: { pointer: Pointer; layout: PlacedLayout | undefined }): VNode | null {
  const { turn, token, x, y } = pointer;
  const piece = layout && pieceAt(layout, token);
  if (!piece) return null;
  const side =
    x < innerWidth / 2 ? { left: `${x + POINTER_GAP_PX}px` } : { right: `${innerWidth - x + POINTER_GAP_PX}px` };
  return (
    <div class="hover" role="tooltip" style={{ top: `${y + POINTER_GAP_PX}px`, ...side }}>
      <b>{withControlsShown(pieceName(piece.part))}</b>
      <p class="dim">
        {count(piece.end - piece.start)} tokens · {FILLS[fillAt(turn, layout, token)]} · Turn {count(turn.n)}
      </p>
    </div>
  );
}
