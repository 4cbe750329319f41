// Draws prompts to scale, in cache order.
import type { Surface } from './canvas';

/** A prompt, in tokens. */
export interface Bar {
  prompt: number;
  read: number;
  written: number;
  lost: number;
  /** Where the lost tokens lie, if they do not simply follow the read. */
  lostSpans?: [start: number, end: number][];
}

export interface Box {
  /** Where token 0 lies. */
  left: number;
  top: number;
  height: number;
  pixelsPerToken: number;
}

/** A lone miss among merged turns is drawn this high, so that it can be seen. */
const LONE_MISS_HEIGHT = 3;
/** Lines of this height or more have a gap between them. */
const SPACED_HEIGHT = 4;
/** In lines of this height or more, hatching stands out by itself. */
const HATCHED_HEIGHT = 5;
const GAP_SHARE = 1 / 8;
const THIN_UNCACHED_OPACITY = 0.4;

export function xOf({ left, pixelsPerToken }: Box, token: number): number {
  return Math.round(left + token * pixelsPerToken);
}

export function drawBar({ context, palette }: Surface, bar: Bar, box: Box): void {
  const { top, height } = box;
  const fill = (style: string | CanvasPattern, start: number, end: number): void => {
    if (end <= start) return;
    context.fillStyle = style;
    context.fillRect(xOf(box, start), top, Math.max(1, xOf(box, end) - xOf(box, start)), height);
  };
  const cachedEnd = Math.min(bar.prompt, bar.read + Math.max(bar.written, bar.lost));
  const uncachedWidth = xOf(box, bar.prompt) - xOf(box, cachedEnd);
  if (uncachedWidth > 2 && height > 2) {
    context.strokeStyle = palette.edge;
    context.lineWidth = 1;
    context.strokeRect(xOf(box, cachedEnd) + 0.5, top + 0.5, uncachedWidth - 1, height - 1);
  } else if (uncachedWidth > 0) {
    context.globalAlpha = THIN_UNCACHED_OPACITY;
    fill(palette.edge, cachedEnd, bar.prompt);
    context.globalAlpha = 1;
  }
  fill(palette.read, 0, bar.read);
  fill(palette.written, bar.read, Math.min(bar.prompt, bar.read + bar.written));
  for (const [start, end] of bar.lostSpans ?? [[bar.read, bar.read + bar.lost]]) fill(palette.lost, start, end);
}

/** Where turns outnumber the lines, each line shows the turn of its stretch that lost the most. */
export function merged<Turn extends Bar>(turns: Turn[], mostLines: number): Turn[] {
  const perLine = Math.ceil(turns.length / Math.max(1, mostLines));
  const lines: Turn[] = [];
  for (let start = 0; start < turns.length; start += perLine) {
    const stretch = turns.slice(start, start + perLine);
    lines.push(stretch.reduce((worst, turn) => (isWorse(turn, worst) ? turn : worst)));
  }
  return lines;
}

function isWorse(turn: Bar, other: Bar): boolean {
  return turn.lost === other.lost ? turn.prompt > other.prompt : turn.lost > other.lost;
}

/** The box of one of several lines. `first` is that of the first, with the gap below it. */
export function lineBox(first: Box, index: number): Box {
  const gap = first.height >= SPACED_HEIGHT ? Math.ceil(first.height * GAP_SHARE) : 0;
  const top = Math.round(first.top + index * first.height);
  const bottom = Math.round(first.top + (index + 1) * first.height);
  return { ...first, top, height: Math.max(1, bottom - top - gap) };
}

/** Draws bars under each other. */
export function drawStack(surface: Surface, lines: Bar[], first: Box): void {
  for (const [index, bar] of lines.entries()) {
    // Among thin lines, the blank of a failed request would look like a divider.
    const isBridged = bar.prompt === 0 && first.height < SPACED_HEIGHT;
    const { read } = lines[index - 1] ?? bar;
    drawBar(surface, isBridged ? { prompt: read, read, written: 0, lost: 0 } : bar, lineBox(first, index));
  }
  if (first.height >= HATCHED_HEIGHT) return;

  surface.context.fillStyle = surface.palette.alarm;
  for (const [index, { read, lost }] of lines.entries()) {
    const isAmidMisses = Boolean(lines[index - 1]?.lost && lines[index + 1]?.lost);
    const endsRun = Boolean(lines[index - 1]?.lost && lines[index - 2]?.lost);
    const startsRun = Boolean(lines[index + 1]?.lost && lines[index + 2]?.lost);
    if (!lost || isAmidMisses || endsRun || startsRun) continue;
    const width = Math.max(LONE_MISS_HEIGHT, lost * first.pixelsPerToken);
    surface.context.fillRect(xOf(first, read), Math.max(0, lineBox(first, index).top - 1), width, LONE_MISS_HEIGHT);
  }
}

export function longestPrompt(bars: Bar[]): number {
  return bars.reduce((longest, { prompt }) => Math.max(longest, prompt), 1);
}
