import type { VNode } from 'preact';
import { drawStack, longestPrompt, merged, type Bar } from './bars';
import { Canvas, type Surface } from './canvas';

/** A few turns stay at the top, unstretched. */
const TALLEST_LINE = 7;

/** The cache map in small. It fills its parent, which needs a size. */
export function Thumbnail({ turns }: { turns: Bar[] }): VNode {
  const draw = (surface: Surface): void => {
    const lines = merged(turns, surface.height);
    const height = Math.min(TALLEST_LINE, surface.height / lines.length);
    drawStack(surface, lines, { left: 0, top: 0, height, pixelsPerToken: surface.width / longestPrompt(lines) });
  };
  return <Canvas draw={draw} />;
}
