// Draws one row of the map: its bar, the cuts between its parts, and its marks.
import type { MapTurn } from '../../src/core/view/map';
import type { TurnsRow } from '../../src/core/view/map-rows';
import { drawBar, drawStack, merged, xOf, type Box } from './bars';
import type { Surface } from './canvas';
import type { PlacedLayout } from './shared';

/** Cuts that are closer than this would hide the bar. */
const CLOSEST_CUTS = 6;
const LAYER_GAP = 3;
const ROW_PADDING = 2;
const THIN_HEIGHT = 6;
const MOST_STACKED = 6;
/** A row of this height or less has no room for cuts and breakpoints. */
const COMPACT_HEIGHT = 4;
const FLAG_SIZE = 8;
const DIAMOND_RADIUS = 4;
/** Of the selected part. One that is too small for a line around it gets only a stronger fill. */
const OUTLINE = { lineWidth: 1.5, narrowest: 3, innerOpacity: 0.14, soleOpacity: 0.55 };

/** `box` is the whole row. `part` is the id of the part to outline. */
export function drawRow(
  surface: Surface,
  { turns }: TurnsRow,
  layout: PlacedLayout | undefined,
  box: Box,
  part: string | null,
): void {
  const [turn] = turns;
  const isCompact = box.height <= COMPACT_HEIGHT;
  const room = isCompact ? box.height - 1 : box.height - 2 * ROW_PADDING;
  const centred = (height: number): Box => ({ ...box, top: box.top + Math.floor((box.height - height) / 2), height });
  if (turns.length > 1) {
    const lines = merged(turns, isCompact ? 1 : MOST_STACKED);
    const lineHeight = Math.min(THIN_HEIGHT + 1, Math.floor(room / lines.length));
    drawStack(surface, lines, { ...centred(lineHeight * lines.length), height: lineHeight });
    return;
  }

  const isThin = turn.thread !== 'main' && turn.label.kind !== 'summary';
  const bar = centred(isThin ? Math.min(THIN_HEIGHT, Math.ceil(room / 2)) : room);
  drawBar(surface, { ...turn, lostSpans: layout?.lostSpans }, bar);
  if (!layout) return;
  if (!isThin) drawCuts(surface, turn, layout, bar, isCompact);
  if (part !== null) drawOutlines(surface, layout, bar, part);
  if (layout.mismatch !== null) drawFlag(surface, xOf(bar, layout.mismatch), isCompact ? bar : centred(room));
  if (isCompact || isThin) return;
  for (const token of layout.breakpoints) {
    const isAtEnd = xOf(bar, turn.prompt) - xOf(bar, token) < 2;
    // At the end of a bar it would hide what was just written.
    drawDiamond(surface, xOf(bar, token) + (isAtEnd ? DIAMOND_RADIUS + 2 : 0), bar.top + bar.height / 2);
  }
}

function drawCuts({ context }: Surface, turn: MapTurn, { pieces }: PlacedLayout, bar: Box, isCompact: boolean): void {
  const cachedEnd = xOf(bar, turn.read + Math.max(turn.written, turn.lost));
  let lastCut = xOf(bar, 0);
  let followsWide = false;
  let layer = pieces[0]?.part.layer;
  for (const { part, start, end } of pieces) {
    const x = xOf(bar, start);
    if (x >= cachedEnd) return;
    const startsLayer = layer !== 'messages' && part.layer !== layer;
    // Amid many small messages, a cut at every few pixels would suggest blocks that are not there.
    const isWide = xOf(bar, end) - x >= CLOSEST_CUTS;
    if (startsLayer && x - xOf(bar, 0) > 2 * LAYER_GAP) {
      context.clearRect(x - LAYER_GAP, bar.top, LAYER_GAP, bar.height);
      lastCut = x;
    } else if (!isCompact && (isWide || followsWide) && x - lastCut >= CLOSEST_CUTS && cachedEnd - x > 2) {
      context.clearRect(x - 1, bar.top, 1, bar.height);
      lastCut = x;
    }
    if (startsLayer) layer = part.layer;
    followsWide = isWide;
  }
}

export function drawOutlines(
  { context, palette, width }: Surface,
  { pieces }: PlacedLayout,
  bar: Box,
  part: string,
): void {
  const spans: { left: number; right: number }[] = [];
  for (const piece of pieces) {
    if (piece.part.id !== part || piece.end === piece.start) continue;
    const left = xOf(bar, piece.start);
    const right = Math.max(left + 1, xOf(bar, piece.end));
    const last = spans.at(-1);
    if (last && left <= last.right + 1) last.right = right;
    else if (right > 0 && left < width) spans.push({ left, right });
  }
  context.fillStyle = palette.ink;
  context.strokeStyle = palette.ink;
  context.lineWidth = OUTLINE.lineWidth;
  const inset = OUTLINE.lineWidth / 2;
  for (const { left, right } of spans) {
    const hasRoom = right - left > OUTLINE.narrowest && bar.height > COMPACT_HEIGHT;
    context.globalAlpha = hasRoom ? OUTLINE.innerOpacity : OUTLINE.soleOpacity;
    context.fillRect(left, bar.top, right - left, bar.height);
    context.globalAlpha = 1;
    if (hasRoom) context.strokeRect(left + inset, bar.top + inset, right - left - 2 * inset, bar.height - 2 * inset);
  }
}

export function drawFlag({ context, palette }: Surface, x: number, { top, height }: Box): void {
  context.fillStyle = palette.ink;
  context.fillRect(x, top, 2, height);
  if (height <= COMPACT_HEIGHT) return;
  const size = Math.min(FLAG_SIZE, height - 2);
  context.beginPath();
  context.moveTo(x, top);
  context.lineTo(x + size + 2, top);
  context.lineTo(x, top + size + 2);
  context.fill();
}

function drawDiamond({ context, palette }: Surface, x: number, y: number): void {
  context.beginPath();
  context.moveTo(x - DIAMOND_RADIUS, y);
  context.lineTo(x, y - DIAMOND_RADIUS);
  context.lineTo(x + DIAMOND_RADIUS, y);
  context.lineTo(x, y + DIAMOND_RADIUS);
  context.closePath();
  context.strokeStyle = palette.paper;
  context.lineWidth = 2;
  context.stroke();
  context.fillStyle = palette.ink;
  context.fill();
}
