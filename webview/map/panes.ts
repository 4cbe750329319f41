import type { MapState } from './state';

/** Which panes there is room for, and the user wants. */
export interface Panes {
  isNarrow: boolean;
  /** The overview and the ranking fit side by side. */
  isWide: boolean;
  offersOverview: boolean;
  overview: boolean;
  /** In a narrow map, it is a tab of the detail pane. */
  ranking: boolean;
  shapes: boolean;
}

interface Room {
  width: number;
  height: number;
  /** There are more rows than fit. */
  overflows: boolean;
  rowsHeight: number;
}

const NARROW_WIDTH = 900;
const WIDE_WIDTH = 1600;
/** Below this height the shapes would crowd out the rows, and show only when asked for. */
const LEAST_HEIGHT_FOR_SHAPES = 700;
/** Rows that fill the map this many times over need the overview more than the ranking. */
const MANY_SCREENS = 3;

export function panesOf(state: MapState, room: Room, areShapesDismissed: boolean): Panes {
  const isNarrow = room.width < NARROW_WIDTH;
  const isWide = room.width >= WIDE_WIDTH;
  const offersOverview = (room.overflows || room.rowsHeight > room.height) && state.rowSize !== 'fit';
  const isLong = room.rowsHeight > MANY_SCREENS * room.height;
  const isRankingAsked = state.hasRanking === true && !isWide && !isNarrow;
  const overview = offersOverview && (state.hasOverview ?? (isWide || isLong)) && !isRankingAsked;
  const isRankingTab = state.hasDetail && state.tab === 'parts';
  const ranking = isNarrow ? isRankingTab : (state.hasRanking ?? true) && (isWide || !overview);
  const shapes = state.hasShapes ?? (!areShapesDismissed && !isNarrow && room.height >= LEAST_HEIGHT_FOR_SHAPES);
  return { isNarrow, isWide, offersOverview, overview, ranking, shapes };
}
