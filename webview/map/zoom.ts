import type { MapState } from './state';

/** The stretch of the token axis that is on screen. */
export interface TokenRange {
  start: number;
  span: number;
}

const ZOOM_STEP = 2;
export const MOST_ZOOM = 256;
/** Leaves room for a breakpoint at the end of the longest bar. */
const MARGIN = 1.04;

/**
 * The length of the whole axis. Where the rows on screen are far shorter than the log's longest, it is halved until they
 * fill it, so that it changes rarely as the rows scroll.
 */
export function axisLength(longest: number, longestOnScreen = longest): number {
  const halvings = Math.floor(Math.log2(longest / Math.max(1, longestOnScreen)));
  return (MARGIN * longest) / 2 ** Math.max(0, halvings);
}

/** Keeps `focus`, a share of the whole axis, in the middle as far as the ends allow. */
export function zoomBy({ zoom: old, set }: MapState, steps: number, focus: number): void {
  const zoom = Math.min(MOST_ZOOM, Math.max(1, old * ZOOM_STEP ** steps));
  set({ zoom, pan: clampedPan(focus - 0.5 / zoom, zoom) });
}

export function clampedPan(pan: number, zoom: number): number {
  return Math.min(1 - 1 / zoom, Math.max(0, pan));
}

/** Round token counts within a range, at least `gap` pixels apart. */
export function ticksIn({ start, span }: TokenRange, width: number, gap: number): number[] {
  const least = Math.max(1, (span * gap) / Math.max(1, width));
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 2.5, 5, 10].map((factor) => factor * power).find((size) => size >= least) ?? least;
  const ticks: number[] = [];
  for (let tick = Math.ceil(start / step) * step; tick < start + span; tick += step) ticks.push(tick);
  return ticks;
}
