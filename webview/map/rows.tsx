import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { isNote, type TurnsRow } from '../../src/core/view/map-rows';
import { Axis } from './axis';
import { longestPrompt } from './bars';
import { Canvas, type Surface } from './canvas';
import { drawRow } from './draw-row';
import type { Geometry } from './geometry';
import { Hover, type Pointer } from './hover';
import { pieceAt, useLayouts } from './layouts';
import { BlankCells, NoteLine, TurnRow } from './row';
import type { MapState } from './state';
import { axisLength, clampedPan, type TokenRange } from './zoom';

interface Props {
  state: MapState;
  geometry: Geometry;
  /** The element that scrolls. */
  list: RefObject<HTMLDivElement | null>;
  /** The pixels of the list to draw. */
  stretch: { top: number; height: number };
  onScroll: (top: number) => void;
  onKeyDown: (event: KeyboardEvent) => void;
  openDiff: () => void;
  axis: RefObject<number>;
}

/** The rows on screen are in the DOM, and one canvas draws all their bars. */
export function Rows({ state, geometry, list, stretch, onScroll, onKeyDown, openDiff, axis }: Props): VNode {
  const { rows, selected, zoom, pan, part } = state;
  const [pointer, setPointer] = useState<Pointer | null>(null);
  const first = geometry.indexAt(stretch.top);
  const drawn = rows.slice(first, geometry.indexAt(stretch.top + stretch.height) + 1);
  const turnRows = drawn.filter((row) => !isNote(row)) as TurnsRow[];
  const layoutOf = useLayouts(turnRows.map(({ turns }) => turns[0]));

  const longest = useMemo(() => longestPrompt(state.turns), [state.turns]);
  const drawnTurns = turnRows.flatMap(({ turns }) => turns);
  const length = axisLength(longest, longestPrompt(drawnTurns));
  const range: TokenRange = { start: pan * length, span: length / zoom };
  axis.current = length;
  const mainTurns = drawnTurns.filter(({ thread }) => thread === 'main');
  const named = selected && drawnTurns.includes(selected) ? selected : mainTurns[Math.floor(mainTurns.length / 2)];
  const selectedIndex = geometry.indexOfTurn(selected?.n);

  const draw = (surface: Surface): void => {
    const pixelsPerToken = surface.width / range.span;
    for (const [offset, row] of drawn.entries()) {
      if (isNote(row)) continue;
      const top = geometry.topOf(first + offset) - stretch.top;
      const box = {
        left: -range.start * pixelsPerToken,
        top,
        height: geometry.heightOf(first + offset),
        pixelsPerToken,
      };
      drawRow(surface, row, layoutOf(row.turns[0]), box, part);
    }
  };
  const pointerAt = ({ target, clientX, clientY }: MouseEvent, row: TurnsRow): Pointer | null => {
    const cell = (target as HTMLElement).closest('.cell-bar')?.getBoundingClientRect();
    if (!cell || row.turns.length > 1) return null;
    const token = range.start + ((clientX - cell.left) / cell.width) * range.span;
    return { turn: row.turns[0], token, x: clientX, y: clientY };
  };
  const click = (event: MouseEvent, row: TurnsRow): void => {
    const { n } = row.turns[0];
    if (event.shiftKey && selected) return state.select(Math.max(n, selected.n), Math.min(n, selected.n));
    // The first click on a row selects the turn, and a second one the part under the pointer.
    const at = row.turns[0] === selected ? pointerAt(event, row) : null;
    const layout = layoutOf(at?.turn);
    if (at && layout) state.set({ part: pieceAt(layout, at.token)?.part.id ?? null });
    state.select(n);
    state.set({ hasDetail: true });
  };

  return (
    <>
      <div class="map-head columns">
        <span class="cell-mark" />
        <span class="cell-turn">Turn</span>
        <span class="cell-time">Time</span>
        <span class="cell-label">{state.rowSize === 'labelled' && 'Newest message'}</span>
        <span class="cell-bar">
          <Axis range={range} pieces={layoutOf(named)?.pieces} part={part} />
        </span>
        <span class="cell-tokens">Tokens</span>
        <span class="cell-cost">Cost</span>
        <span class="cell-waste">Wasted</span>
      </div>
      <div
        class="map-list"
        ref={list}
        role="listbox"
        aria-label="Turns"
        aria-activedescendant={selectedIndex === undefined ? undefined : `row-${selectedIndex}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget }) => {
          setPointer(null);
          onScroll(currentTarget.scrollTop);
        }}
        onWheel={({ deltaX, currentTarget }) => {
          if (deltaX && zoom > 1) state.set({ pan: clampedPan(pan + deltaX / currentTarget.clientWidth / zoom, zoom) });
        }}
        onMouseLeave={() => setPointer(null)}
      >
        <div class="map-sheet" role="presentation" style={{ height: `${geometry.height}px` }}>
          {drawn.map((row, offset) => {
            const index = first + offset;
            const style = { top: `${geometry.topOf(index)}px`, height: `${geometry.heightOf(index)}px` };
            if (isNote(row)) {
              return (
                <div key={index} class={`map-note note-${row.kind}`} role="presentation" style={style}>
                  <NoteLine note={row} />
                </div>
              );
            }
            return (
              <TurnRow
                key={index}
                id={`row-${index}`}
                {...{ row, state, style }}
                isSelected={index === selectedIndex}
                onClick={(event) => click(event, row)}
                onDblClick={openDiff}
                onMouseMove={(event) => setPointer(pointerAt(event, row))}
              />
            );
          })}
          <div class="map-bars columns" style={{ top: `${stretch.top}px`, height: `${stretch.height}px` }}>
            <BlankCells>
              <Canvas draw={draw} />
            </BlankCells>
          </div>
        </div>
      </div>
      {zoom > 1 && <PanBar state={state} />}
      {pointer && <Hover pointer={pointer} layout={layoutOf(pointer.turn)} />}
    </>
  );
}

/** A scroll bar under the bars, for a zoomed axis. */
function PanBar({ state: { zoom, pan, set } }: { state: MapState }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const isAt = (bar: HTMLElement): boolean => Math.abs(bar.scrollLeft - pan * bar.scrollWidth) <= 1;
  useLayoutEffect(() => {
    const bar = element.current as HTMLElement;
    if (!isAt(bar)) bar.scrollLeft = pan * bar.scrollWidth;
  });
  return (
    <div class="map-pan columns">
      <BlankCells>
        <div
          ref={element}
          class="pan-bar"
          aria-label="Token axis"
          tabIndex={0}
          onScroll={({ currentTarget: bar }) => {
            if (!isAt(bar)) set({ pan: bar.scrollLeft / bar.scrollWidth });
          }}
        >
          <div style={{ width: `${zoom * 100}%` }} />
        </div>
      </BlankCells>
    </div>
  );
}
