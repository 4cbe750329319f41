// How the user has set the map up, and what follows from that.
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { MapTurn } from '../../src/core/view/map';
import { isNote, notesOf, rowsOf, shownTurns, type MapRow, type Note } from '../../src/core/view/map-rows';
import { useAnswer, useShared } from './shared';

export type RowSize = 'labelled' | 'compact' | 'fit';
export type Tab = 'why' | 'diff' | 'prompt' | 'reply' | 'parts';

export interface Settings {
  filter: string;
  isOnlyMisses: boolean;
  rowSize: RowSize;
  zoom: number;
  /** The share of the token axis that lies to the left of what is shown. */
  pan: number;
  /** The subagents that are unfolded, by their first turn. */
  openGroups: number[];
  /** The id of the selected part. */
  part: string | null;
  /** The turn that the selected one is compared with, if that is not the one before. */
  against: number | undefined;
  tab: Tab;
  hasDetail: boolean;
  /** These three are null until the user has chosen, and the room decides. */
  hasOverview: boolean | null;
  hasRanking: boolean | null;
  hasShapes: boolean | null;
}

export interface MapState extends Settings {
  set: (changes: Partial<Settings>) => void;
  /** The turns that pass the filter, in the order of their rows. */
  turns: MapTurn[];
  notes: Note[];
  rows: MapRow[];
  selected: MapTurn | undefined;
  select: (turn: number, against?: number) => void;
}

const AT_FIRST: Settings = {
  filter: '',
  isOnlyMisses: false,
  rowSize: 'labelled',
  zoom: 1,
  pan: 0,
  openGroups: [],
  part: null,
  against: undefined,
  tab: 'why',
  hasDetail: true,
  hasOverview: null,
  hasRanking: null,
  hasShapes: null,
};

/** A shorter text is in nearly every prompt, and is looked for only in the rows' labels. */
const SHORTEST_SEARCH = 3;

export function useMapState(selection: number | null, onSelect: (turn: number) => void): MapState {
  const { view, host } = useShared();
  const [settings, setSettings] = useState(AT_FIRST);
  const [comparedTurn, setComparedTurn] = useState<number | null>(null);
  const set = (changes: Partial<Settings>): void => setSettings((old) => ({ ...old, ...changes }));
  const { filter, isOnlyMisses, openGroups } = settings;

  const isSearched = filter.trim().length >= SHORTEST_SEARCH;
  const found = useAnswer('find', isSearched ? [filter] : null);
  const turns = useMemo(
    () => shownTurns(view, { text: filter, found: isSearched ? (found ?? []) : [], isOnlyMisses }),
    [view, filter, found, isOnlyMisses],
  );
  const notes = useMemo(() => notesOf(view, turns), [turns]);
  const isFiltered = turns.length < view.turns.length;
  const rows = useMemo(
    () => rowsOf(turns, notes, (group) => isFiltered || openGroups.includes(group)),
    [turns, openGroups],
  );
  const selected = useMemo(() => view.turns.find(({ n }) => n === selection), [view, selection]);

  // A folded subagent stands for its first turn. Any other has to be unfolded to be seen.
  useEffect(() => {
    const row = selected && rows.find((one) => !isNote(one) && one.turns.indexOf(selected) > 0);
    if (row && !isNote(row)) set({ openGroups: [...openGroups, row.turns[0].n] });
  }, [selection]);
  useEffect(() => set({ zoom: 1, pan: 0, hasOverview: null }), [view.chosen]);

  const select = (turn: number, against?: number): void => {
    // Only the editor has the log at hand, to compare any two turns.
    const isCompared = host.editor !== undefined && against !== undefined && against !== turn;
    set(isCompared ? { against, tab: 'diff', hasDetail: true } : { against: undefined });
    setComparedTurn(turn);
    onSelect(turn);
  };
  const against = comparedTurn === selection ? settings.against : undefined;
  return { ...settings, against, set, turns, notes, rows, selected, select };
}
