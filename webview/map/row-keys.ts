// The keys that work while the rows have the focus.
import { isNote, type TurnsRow } from '../../src/core/view/map-rows';
import type { PlacedLayout } from './shared';
import type { MapState } from './state';

interface Context {
  state: MapState;
  /** That of the selected turn. */
  layout: PlacedLayout | undefined;
  rowsPerPage: number;
  openDiff: () => void;
}

export function onRowKey(event: KeyboardEvent, { state, layout, rowsPerPage, openDiff }: Context): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { selected, against } = state;
  const rows = state.rows.filter((row) => !isNote(row)) as TurnsRow[];
  const index = rows.findIndex(({ turns }) => selected && turns.includes(selected));
  const moveTo = (target: number): void => {
    const row = rows[Math.min(rows.length - 1, Math.max(0, target))];
    if (row) state.select(row.turns[0].n, event.shiftKey ? (against ?? selected?.n) : undefined);
  };
  const actions: Record<string, () => void> = {
    ArrowDown: () => moveTo(index + 1),
    ArrowUp: () => moveTo(index - 1),
    PageDown: () => moveTo(index + rowsPerPage),
    PageUp: () => moveTo(index - rowsPerPage),
    Home: () => moveTo(0),
    End: () => moveTo(Infinity),
    ArrowRight: () => goRight(state, rows[index], layout),
    ArrowLeft: () => goLeft(state, rows[index], layout),
    Enter: openDiff,
  };
  const action = actions[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

export function toggleGroup({ openGroups, set, select }: MapState, group: number): void {
  const others = openGroups.filter((open) => open !== group);
  set({ openGroups: others.length < openGroups.length ? others : [...openGroups, group] });
  select(group);
}

function goRight(state: MapState, row: TurnsRow | undefined, layout: PlacedLayout | undefined): void {
  if (row?.group !== undefined && row.turns.length > 1) return toggleGroup(state, row.group);
  const parts = partsOf(layout);
  state.set({ part: parts[parts.indexOf(state.part ?? '') + 1] ?? state.part });
}

function goLeft(state: MapState, row: TurnsRow | undefined, layout: PlacedLayout | undefined): void {
  const parts = partsOf(layout);
  const index = parts.indexOf(state.part ?? '');
  if (index >= 0) return state.set({ part: parts[index - 1] ?? null });
  if (row?.group === undefined) return state.set({ part: parts.at(-1) ?? null });
  if (row.turns.length === 1) toggleGroup(state, row.group);
}

/** Each part once, in cache order. */
function partsOf(layout: PlacedLayout | undefined): string[] {
  const drawn = layout?.pieces.filter(({ start, end }) => end > start) ?? [];
  return [...new Set(drawn.map(({ part }) => part.id))];
}
