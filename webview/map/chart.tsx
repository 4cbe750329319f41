// The rows and the overview, which scroll together.
import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { MapTurn } from '../../src/core/view/map';
import { isNote, type MapRow } from '../../src/core/view/map-rows';
import { longestPrompt } from './bars';
import { TextLink, useSize } from './controls';
import { ROW_HEIGHT, type Geometry } from './geometry';
import { Overview } from './overview';
import { onRowKey } from './row-keys';
import { Rows } from './rows';
import { useShared, type PlacedLayout } from './shared';
import type { MapState } from './state';
import { spoken } from './words';
import { axisLength } from './zoom';

interface Props {
  state: MapState;
  geometry: Geometry;
  /** That of the selected turn. */
  layout: PlacedLayout | undefined;
  showsOverview: boolean;
  openDiff: () => void;
  /** Tells whether there are more rows than fit. */
  onOverflow: (overflows: boolean) => void;
  /** Gets the length of the token axis, which zooming needs. */
  axis: RefObject<number>;
}

/** The rows are drawn anew only once the list has scrolled this far, and this far beyond each end of the viewport. */
const SCROLL_STEP = 160;
const OVERSCAN = 80;
/** In "Fit all", a page is this share of the turns. */
const FIT_PAGES = 20;

export function Chart({ state, geometry, layout, showsOverview, openDiff, onOverflow, axis }: Props): VNode {
  const { view } = useShared();
  const { selected, rows } = state;
  const list = useRef<HTMLDivElement>(null);
  const { height } = useSize(list);
  const [top, setTop] = useState(0);
  const scrollTo = (target: number): void => {
    const element = list.current as HTMLElement;
    element.scrollTop = target;
    setTop(element.scrollTop);
  };
  const centre = (index: number): void => scrollTo(geometry.topOf(index) - (height - geometry.heightOf(index)) / 2);

  // A view that is at the end of a log stays there as the log grows.
  const seen = useRef({ view, end: geometry.height });
  useLayoutEffect(() => {
    const before = seen.current;
    const hasGrown = before.view.chosen === view.chosen && view.turns.length > before.view.turns.length;
    if (hasGrown && top + height >= before.end - ROW_HEIGHT) scrollTo(geometry.height);
    else scrollTo(before.view.chosen === view.chosen ? top : 0);
    seen.current = { view, end: geometry.height };
  }, [geometry]);

  const selectedIndex = geometry.indexOfTurn(selected?.n);
  useLayoutEffect(() => {
    if (selectedIndex === undefined || height === 0) return;
    const { scrollTop } = list.current as HTMLElement;
    const start = geometry.topOf(selectedIndex) - ROW_HEIGHT;
    const end = geometry.topOf(selectedIndex + 1) + ROW_HEIGHT / 2;
    if (end < scrollTop - ROW_HEIGHT || start > scrollTop + height + ROW_HEIGHT) centre(selectedIndex);
    else if (start < scrollTop) scrollTo(start);
    else if (end > scrollTop + height) scrollTo(end - height);
  }, [selected?.n, selectedIndex, state.rowSize, height]);
  useLayoutEffect(() => onOverflow(height > 0 && geometry.height > height), [geometry, height]);

  const firstRow = rows[geometry.indexAt(top)];
  const lastRow = rows[geometry.indexAt(top + height)];
  const drawnTop = Math.max(0, Math.floor(top / SCROLL_STEP) * SCROLL_STEP - OVERSCAN);
  const drawnRows = useMemo(() => {
    const rowsPerPage = Math.max(1, Math.floor(height / geometry.turnHeight) - 2);
    const onKeyDown = (event: KeyboardEvent): void => onRowKey(event, { state, layout, rowsPerPage, openDiff });
    const stretch = { top: drawnTop, height: height + SCROLL_STEP + 2 * OVERSCAN };
    return <Rows {...{ state, geometry, list, stretch, onKeyDown, openDiff, axis }} onScroll={setTop} />;
  }, [state, drawnTop, height]);
  return (
    <>
      {showsOverview && (
        <section class="map-overview" aria-label="Overview">
          <Overview
            state={state}
            framed={firstRow && lastRow && [turnOf(firstRow), turnOf(lastRow)]}
            onPoint={({ n }) => centre(geometry.indexOfTurn(n) ?? 0)}
            isAlone={false}
          />
        </section>
      )}
      <section class={`map-chart rows-${state.rowSize}`}>
        {drawnRows}
        <NoRows state={state} />
      </section>
    </>
  );
}

/** The overview in place of the rows. */
export function FittedChart({
  state,
  layout,
  openDiff,
  axis,
}: Pick<Props, 'state' | 'layout' | 'openDiff' | 'axis'>): VNode {
  const { view } = useShared();
  const { selected, turns } = state;
  axis.current = axisLength(longestPrompt(turns));
  const rowsPerPage = Math.ceil(turns.length / FIT_PAGES);
  const shown = selected && turns.includes(selected) ? selected : undefined;
  return (
    <section class="map-chart rows-fit">
      <div
        class="map-list"
        role="listbox"
        aria-label="Turns"
        aria-activedescendant={shown && `turn-${shown.n}`}
        tabIndex={0}
        onKeyDown={(event) => onRowKey(event, { state, layout, rowsPerPage, openDiff })}
      >
        <Overview state={state} framed={shown && [shown, shown]} onPoint={({ n }) => state.select(n)} isAlone />
        {shown && (
          <div id={`turn-${shown.n}`} class="unseen" role="option" aria-selected>
            {spoken({ turns: [shown] }, view.findings)}
          </div>
        )}
      </div>
      <NoRows state={state} />
    </section>
  );
}

function NoRows({ state: { turns, filter, set } }: { state: MapState }): VNode | null {
  if (turns.length > 0) return null;
  return (
    <p class="map-empty dim" role="status">
      {filter.trim() ? 'No turn matches the filter.' : 'No turn missed the cache.'}{' '}
      <TextLink onClick={() => set({ filter: '', isOnlyMisses: false })}>Show all turns</TextLink>
    </p>
  );
}

function turnOf(row: MapRow): MapTurn {
  return isNote(row) ? row.turn : row.turns[0];
}
