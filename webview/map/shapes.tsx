import type { VNode } from 'preact';
import { IconButton } from '../icon';
import { drawBar, xOf, type Bar } from './bars';
import { Canvas, type Surface } from './canvas';
import { drawFlag } from './draw-row';

/** A bar of a sketch, in hundredths of its width, or the label of a line. */
type Line = (Bar & { mismatch?: number }) | string;

const LINE_HEIGHT = 14;
const GAP = 3;
const LAYER_ENDS = [12, 58];

const turn = (read: number, lost: number, prompt: number, mismatch?: number): Line => ({
  prompt,
  read,
  lost,
  written: prompt - read,
  mismatch,
});
const FIRST = turn(0, 0, 67);
const SECOND = turn(67, 0, 77);
const THIRD = turn(77, 0, 88);

const SHAPES: { name: string; meaning: string; lines: Line[] }[] = [
  {
    name: 'Healthy: a staircase',
    meaning: 'Only the newest step is written.',
    lines: [FIRST, SECOND, THIRD, 'compacted', turn(58, 0, 62)],
  },
  {
    name: 'A clock: a wall',
    meaning: 'Every turn loses everything.',
    lines: [FIRST, turn(0, 67, 77, 54), turn(0, 77, 88, 54), turn(0, 88, 99, 54)],
  },
  {
    name: 'A sliding window: a block',
    meaning: 'Growth stops and the history is lost.',
    lines: [FIRST, SECOND, THIRD, turn(58, 20, 88, 58), turn(58, 20, 88, 58)],
  },
  {
    name: 'An expiry: one stripe',
    meaning: 'A pause, and no mismatch.',
    lines: [FIRST, SECOND, 'idle 7 min', turn(0, 77, 88), turn(88, 0, 99)],
  },
];

export function Shapes({ onClose }: { onClose: () => void }): VNode {
  return (
    <section class="map-shapes" aria-label="Shapes to look for">
      <header>
        <h2 class="caps dim grow">Shapes to look for</h2>
        <IconButton icon="close" label="Hide the Shapes (?)" onClick={onClose} />
      </header>
      {SHAPES.map(({ name, meaning, lines }) => (
        <figure key={name}>
          <figcaption>
            <b>{name}</b>
            <p class="dim">{meaning}</p>
          </figcaption>
          <div class="sketch">
            <Canvas draw={(surface) => drawSketch(surface, lines)} />
            {lines.map(
              (line, index) =>
                typeof line === 'string' && (
                  <p key={line} class="sketch-line dim" style={{ top: `${index * LINE_HEIGHT - 1}px` }}>
                    {line}
                    <span class="note-rule" />
                  </p>
                ),
            )}
          </div>
        </figure>
      ))}
    </section>
  );
}

function drawSketch(surface: Surface, lines: Line[]): void {
  for (const [index, line] of lines.entries()) {
    if (typeof line === 'string') continue;
    const box = { left: 0, top: index * LINE_HEIGHT, height: LINE_HEIGHT - GAP, pixelsPerToken: surface.width / 100 };
    drawBar(surface, line, box);
    for (const end of LAYER_ENDS) surface.context.clearRect(xOf(box, end) - GAP, box.top, GAP, box.height);
    if (line.mismatch !== undefined) drawFlag(surface, xOf(box, line.mismatch), box);
  }
}
