import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { count, plural } from '../../src/core/base/format';
import { withControlsShown } from '../../src/core/view/labels';
import type { MapTurn } from '../../src/core/view/map';
import { totalWaste, type Note } from '../../src/core/view/map-rows';
import { Icon } from '../icon';
import { Axis } from './axis';
import { drawStack, lineBox, longestPrompt, merged, xOf } from './bars';
import { Canvas, type Surface } from './canvas';
import { useSize } from './controls';
import { drawOutlines } from './draw-row';
import { ROW_HEIGHT } from './geometry';
import { useLayouts } from './layouts';
import { useAnswer } from './shared';
import type { MapState } from './state';
import { NOTE_ICONS, wasteFigure } from './words';
import { axisLength } from './zoom';

interface Props {
  state: MapState;
  /** The first and the last turn within the frame. */
  framed: [MapTurn, MapTurn] | undefined;
  /** The pointer is pressed or dragged at a turn. */
  onPoint: (turn: MapTurn) => void;
  /** It stands in place of the rows, and so follows the zoom and outlines the selected part. */
  isAlone: boolean;
}

const LABEL_HEIGHT = 18;
/** Labels of far smaller losses than the worst keep this distance, so that they do not drown it. */
const MINOR_GAP = 4 * LABEL_HEIGHT;
const MINOR_SHARE = 0.1;
const THINNEST_FRAME = 6;
/** Tools and a system prompt that take fewer pixels are not set apart from the messages. */
const NARROWEST_LAYER = 6;

/** All turns at once, merged where they outnumber the pixels. */
export function Overview({ state, framed, onPoint, isAlone }: Props): VNode {
  const { turns, notes } = state;
  const plot = useRef<HTMLDivElement>(null);
  const { height } = useSize(plot);
  const headEnds = useAnswer('headEnds', []);
  const indexes = useMemo(() => new Map(turns.map((turn, index) => [turn, index])), [turns]);
  const lines = useMemo(() => (height > 0 ? merged(turns, height) : []), [turns, height]);
  const lineHeight = Math.min(ROW_HEIGHT, height / Math.max(1, lines.length));
  const turnsPerLine = Math.ceil(turns.length / Math.max(1, height));
  const yOf = (turn: MapTurn): number => ((indexes.get(turn) ?? 0) / turnsPerLine) * lineHeight;
  const turnHeight = lineHeight / turnsPerLine;
  const length = useMemo(() => axisLength(longestPrompt(turns)), [turns]);
  const range = isAlone ? { start: state.pan * length, span: length / state.zoom } : { start: 0, span: length };

  const outlined = isAlone ? state.part : null;
  const layoutOf = useLayouts(outlined === null ? [] : lines);
  const layouts = outlined === null ? [] : lines.map(layoutOf).filter((layout) => layout !== undefined);

  // The frame moves with every scroll, and the bars and labels need not be made again for that.
  const bars = useMemo(() => {
    const draw = (surface: Surface): void => {
      const pixelsPerToken = surface.width / range.span;
      const box = { left: -range.start * pixelsPerToken, top: 0, height: lineHeight, pixelsPerToken };
      drawStack(surface, lines, box);
      for (const [index, turn] of lines.entries()) {
        const line = lineBox(box, index);
        const x = xOf(box, headEnds?.[turn.n] ?? 0);
        if (x > NARROWEST_LAYER && xOf(box, turn.prompt) - x > 2)
          surface.context.clearRect(x - 1, line.top, 1, line.height);
        const layout = layoutOf(turn);
        if (layout && outlined !== null) drawOutlines(surface, layout, line, outlined);
      }
    };
    return <Canvas draw={draw} />;
  }, [lines, lineHeight, headEnds, range.start, range.span, outlined, layouts.length]);
  const labels = useMemo(
    () =>
      spaced(notes, yOf).map((note) => (
        <Label key={`${note.kind} ${note.turn.n}`} note={note} y={yOf(note.turn) + turnHeight / 2} state={state} />
      )),
    [notes, height],
  );

  const point = (event: PointerEvent): void => {
    const target = event.currentTarget as HTMLElement;
    if (event.type === 'pointerdown') target.setPointerCapture(event.pointerId);
    if (!target.hasPointerCapture(event.pointerId)) return;
    const line = Math.floor((event.clientY - target.getBoundingClientRect().top) / lineHeight);
    const turn = lines[Math.min(lines.length - 1, Math.max(0, line))];
    if (turn) onPoint(turn);
  };
  const frameHeight = framed ? yOf(framed[1]) - yOf(framed[0]) + turnHeight : 0;
  const frameMargin = Math.max(0, THINNEST_FRAME - frameHeight) / 2;

  return (
    <>
      <div class="overview-head">
        <div class="overview-title">
          <h2 class="caps dim">Overview</h2>
          {turnsPerLine > 1 && height > 0 && <p class="dim cut">{turnsPerLine} turns a line; the worst one shows</p>}
        </div>
        <Axis range={range} />
      </div>
      <div class="overview-body">
        <div class="overview-labels">{labels}</div>
        <div class="overview-plot" ref={plot} onPointerDown={point} onPointerMove={point}>
          {bars}
          {framed && (
            <div
              class="overview-frame"
              style={{ top: `${yOf(framed[0]) - frameMargin}px`, height: `${frameHeight + 2 * frameMargin}px` }}
            />
          )}
        </div>
      </div>
    </>
  );
}

/** Where labels collide, the costliest wins. A pause that cost nothing has none. */
function spaced(notes: Note[], yOf: (turn: MapTurn) => number): Note[] {
  const ranked = notes
    .filter(({ kind, misses }) => kind !== 'pause' || misses.length > 0)
    .map((note) => ({ note, waste: totalWaste(note.misses) }))
    .sort((a, b) => (b.waste.wastedUsd ?? 0) - (a.waste.wastedUsd ?? 0) || b.waste.lost - a.waste.lost);
  const kept: Note[] = [];
  const mostLost = ranked.reduce((most, { waste }) => Math.max(most, waste.lost), 0);
  for (const { note, waste } of ranked) {
    const isMinor = note.kind !== 'compaction' && waste.lost <= MINOR_SHARE * mostLost;
    const gap = isMinor ? MINOR_GAP : LABEL_HEIGHT;
    if (kept.every((other) => Math.abs(yOf(other.turn) - yOf(note.turn)) >= gap)) kept.push(note);
  }
  return kept;
}

function Label({ note, y, state }: { note: Note; y: number; state: MapState }): VNode {
  const { kind, turn, title, misses } = note;
  const words = withControlsShown(misses.length > 1 ? `${title}, ${plural(misses.length, 'turn')}` : title);
  return (
    <button
      type="button"
      class="overview-label"
      title={words}
      tabIndex={-1}
      style={{ top: `${y - LABEL_HEIGHT / 2}px` }}
      onClick={() => state.select(turn.n)}
    >
      <span class="overview-turn dim">{count(turn.n)}</span>
      <Icon name={NOTE_ICONS[kind]} class={misses.length > 0 ? 'is-warning' : 'dim'} />
      <span class={misses.length > 0 ? 'cut' : 'cut dim'}>{words}</span>
      <span class="note-rule" />
      <span class="is-bad figure">{wasteFigure(totalWaste(misses))}</span>
    </button>
  );
}
