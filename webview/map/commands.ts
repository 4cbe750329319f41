// What the toolbar's buttons and the map's keys do.
import { missFrom } from '../../src/core/view/map-rows';
import type { Panes } from './panes';
import type { Shared, PlacedLayout } from './shared';
import type { MapState } from './state';
import { zoomBy } from './zoom';

export type Commands = Record<
  | 'nextMiss'
  | 'previousMiss'
  | 'openDiff'
  | 'chooseFix'
  | 'filter'
  | 'enterRows'
  | 'clear'
  | 'zoomIn'
  | 'zoomOut'
  | 'resetZoom'
  | 'followPart'
  | 'toggleOverview'
  | 'toggleRanking'
  | 'toggleShapes',
  () => void
>;

interface Context extends Shared {
  state: MapState;
  panes: Panes;
  /** That of the selected turn. */
  layout: PlacedLayout | undefined;
  /** The length of the token axis. */
  axisLength: () => number;
}

export function commandsFor({ host, view, state, panes, layout, axisLength }: Context): Commands {
  const { selected, turns, set } = state;
  const stepToMiss = (direction: 'next' | 'previous'): void => {
    const miss = missFrom(turns, selected?.n ?? null, direction);
    if (miss) state.select(miss.n);
  };
  const piece = layout?.pieces.find(({ part }) => part.id === state.part);
  /** Zooming leads to the selected part, else to the first mismatch, else to what the selected turn added. */
  const zoom = (steps: number): void => {
    const token = piece ? (piece.start + piece.end) / 2 : (layout?.mismatch ?? selected?.read ?? 0);
    const middleOfView = state.pan + 0.5 / state.zoom;
    zoomBy(state, steps, state.zoom === 1 || steps > 0 ? token / axisLength() : middleOfView);
  };
  return {
    nextMiss: () => stepToMiss('next'),
    previousMiss: () => stepToMiss('previous'),
    openDiff() {
      if (selected && host.editor) host.editor.openDiff({ turn: selected.n, against: state.against });
      else set({ tab: 'diff', hasDetail: true });
    },
    chooseFix() {
      const finding = selected?.finding ?? view.findings[0]?.id;
      if (finding !== undefined) host.editor?.chooseFix(finding);
    },
    filter: () => document.querySelector<HTMLInputElement>('.map-filter input')?.select(),
    enterRows() {
      if (turns[0] && !(selected && turns.includes(selected))) state.select(turns[0].n);
      focusRows();
    },
    clear() {
      if (state.filter || state.isOnlyMisses) set({ filter: '', isOnlyMisses: false });
      else set({ part: null, against: undefined });
      focusRows();
    },
    zoomIn: () => zoom(1),
    zoomOut: () => zoom(-1),
    followPart() {
      if (!piece) return;
      const start = piece.start / axisLength();
      if (start < state.pan || start > state.pan + 1 / state.zoom) zoomBy(state, 0, start);
    },
    resetZoom: () => set({ zoom: 1, pan: 0 }),
    toggleOverview: () => set({ hasOverview: !panes.overview, hasRanking: panes.isWide ? state.hasRanking : null }),
    toggleRanking() {
      if (panes.isNarrow) set({ tab: panes.ranking ? 'why' : 'parts', hasDetail: true });
      else set({ hasRanking: !panes.ranking });
    },
    toggleShapes() {
      if (panes.shapes) host.editor?.dismissShapes();
      set({ hasShapes: !panes.shapes });
    },
  };
}

export function focusRows(): void {
  document.querySelector<HTMLElement>('.map-list')?.focus();
}

/** The command that a key stands for, wherever in the map the focus is. */
export function commandOfKey({
  key,
  ctrlKey,
  metaKey,
  shiftKey,
  altKey,
  target,
}: KeyboardEvent): keyof Commands | undefined {
  if (altKey) return undefined;
  if (ctrlKey || metaKey) return shiftKey ? undefined : WITH_CONTROL[key];
  if (key === 'F8') return shiftKey ? 'previousMiss' : 'nextMiss';
  if (key === 'Escape') return 'clear';
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  return isTyping ? undefined : CHARACTERS[key];
}

const WITH_CONTROL: Record<string, keyof Commands> = { f: 'filter', '.': 'chooseFix' };

const CHARACTERS: Record<string, keyof Commands> = {
  '+': 'zoomIn',
  '=': 'zoomIn',
  '-': 'zoomOut',
  '0': 'resetZoom',
  '?': 'toggleShapes',
};
