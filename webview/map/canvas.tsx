import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import './bars.css';

/** The theme's colours for bars. bars.css defines them. */
export interface Palette {
  paper: string;
  read: string;
  written: string;
  lost: CanvasPattern | string;
  /** For a miss that is too thin to be hatched. */
  alarm: string;
  edge: string;
  ink: string;
}

/** A canvas that is ready to draw on. All lengths are CSS pixels. */
export interface Surface {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  palette: Palette;
}

const HATCH_PERIOD = 6;

/** Fills its parent, and is drawn again with each render, each change of size and each change of theme. */
export function Canvas({ draw }: { draw: (surface: Surface) => void }): VNode {
  const element = useRef<HTMLCanvasElement>(null);
  const palette = useRef<Palette | null>(null);
  const [, redraw] = useState({});

  useLayoutEffect(() => {
    const restyle = (): void => {
      palette.current = null;
      redraw({});
    };
    const sizes = new ResizeObserver(() => redraw({}));
    const themes = new MutationObserver(restyle);
    sizes.observe(element.current as HTMLCanvasElement);
    themes.observe(document.documentElement, { attributeFilter: ['style'] });
    themes.observe(document.body, { attributeFilter: ['class'] });
    return () => {
      sizes.disconnect();
      themes.disconnect();
    };
  }, []);

  useLayoutEffect(() => {
    const canvas = element.current;
    const context = canvas?.getContext('2d');
    if (!canvas || !context) return;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pixelWidth = Math.round(width * devicePixelRatio);
    const pixelHeight = Math.round(height * devicePixelRatio);
    if (canvas.width !== pixelWidth) canvas.width = pixelWidth;
    if (canvas.height !== pixelHeight) canvas.height = pixelHeight;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    palette.current ??= paletteOf(canvas, context);
    draw({ context, width, height, palette: palette.current });
  });

  return <canvas ref={element} class="bars" aria-hidden="true" />;
}

function paletteOf(canvas: HTMLCanvasElement, context: CanvasRenderingContext2D): Palette {
  const style = getComputedStyle(canvas);
  const colour = (name: string): string => style.getPropertyValue(`--bar-${name}`);
  return {
    paper: colour('paper'),
    read: colour('read'),
    written: colour('written'),
    lost: hatching(context, colour('lost'), colour('hatch')) ?? colour('alarm'),
    alarm: colour('alarm'),
    edge: colour('edge'),
    ink: colour('ink'),
  };
}

function hatching(context: CanvasRenderingContext2D, ground: string, stripe: string): CanvasPattern | null {
  const size = Math.round(HATCH_PERIOD * devicePixelRatio);
  const tile = new OffscreenCanvas(size, size);
  const pen = tile.getContext('2d') as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = ground;
  pen.fillRect(0, 0, size, size);
  pen.strokeStyle = stripe;
  pen.lineWidth = 1.3 * devicePixelRatio;
  // The neighbours' stripes reach into the corners of a tile.
  for (const shift of [-size, 0, size]) {
    pen.moveTo(shift - size, 2 * size);
    pen.lineTo(shift + 2 * size, -size);
  }
  pen.stroke();
  const pattern = context.createPattern(tile, 'repeat');
  pattern?.setTransform(new DOMMatrix().scale(1 / devicePixelRatio));
  return pattern;
}
