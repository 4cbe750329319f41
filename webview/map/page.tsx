// The cache map, as the editor's panel and the report both show it.
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../../src/core/base/format';
import type { Revealed } from '../../src/editor/map-messages';
import '../base.css';
import { Chart, FittedChart } from './chart';
import './chart.css';
import { commandOfKey, commandsFor } from './commands';
import { useSize } from './controls';
import { Detail } from './detail';
import './detail.css';
import { Geometry } from './geometry';
import { useLayouts } from './layouts';
import './page.css';
import { panesOf } from './panes';
import { RankingPane } from './ranking';
import './ranking.css';
import { Shapes } from './shapes';
import { useAnswer, useShared } from './shared';
import { useMapState } from './state';
import { Summary } from './summary';
import { Toolbar } from './toolbar';
import { partName } from './words';

interface Props {
  selection: number | null;
  onSelect: (turn: number) => void;
  isLoading?: boolean;
  areShapesDismissed?: boolean;
  /** Each new object is revealed again. */
  revealed?: Revealed;
}

export function MapPage({
  selection,
  onSelect,
  isLoading = false,
  areShapesDismissed = false,
  revealed,
}: Props): VNode {
  const shared = useShared();
  const { view } = shared;
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const state = useMapState(selection, onSelect);
  const { selected, rows, rowSize } = state;
  const geometry = useMemo(() => new Geometry(rows, rowSize), [rows, rowSize]);
  const [overflows, setOverflows] = useState(false);
  const panes = panesOf(state, { ...size, overflows, rowsHeight: geometry.height }, areShapesDismissed);
  const layout = useLayouts(selected ? [selected] : [])(selected);
  const needsRanking = panes.ranking && !isLoading;
  const ranking = useAnswer('ranking', needsRanking ? [] : null);
  const axis = useRef(1);
  const commands = commandsFor({ ...shared, state, panes, layout, axisLength: () => axis.current });
  const { openDiff } = commands;

  useEffect(commands.followPart, [state.part]);
  // The map opens on the costliest miss.
  useEffect(() => {
    const turn = view.findings[0]?.worstTurn ?? view.turns.at(-1)?.n;
    if (!selected && !isLoading && turn !== undefined) onSelect(turn);
  }, [view.chosen, isLoading, selection === null]);
  useEffect(() => {
    if (!revealed || size.width === 0) return;
    if (revealed.showsShapes) state.set({ hasShapes: true });
    if (revealed.part === undefined) return;
    state.set({ part: revealed.part });
    state.set(panes.isNarrow ? { tab: 'parts', hasDetail: true } : { hasRanking: true });
  }, [revealed, size.width > 0]);
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const command = commandOfKey(event);
      if (!command) return;
      // The editor listens on the window, and would run its own command for the key too.
      event.stopPropagation();
      event.preventDefault();
      commands[command]();
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  });

  const pieces = layout?.pieces.filter(({ part }) => part.id === state.part) ?? [];
  const partTokens = Math.round(pieces.reduce((sum, { start, end }) => sum + end - start, 0));
  const { usd, wastedUsd } = view.totals;
  const isUntimed = useMemo(() => view.turns.every(({ time }) => time === null), [view]);
  const isUnpriced = usd === null || wastedUsd === null;
  const classes = ['map', panes.isNarrow && 'is-narrow', isUnpriced && 'is-unpriced', isUntimed && 'is-untimed'];
  // What is drawn depends on the room, so that is measured first.
  if (size.width === 0) return <div class="map" ref={element} />;
  return (
    <div class={classes.filter(Boolean).join(' ')} ref={element}>
      <Toolbar state={state} panes={panes} commands={commands} />
      <Summary shown={state.turns.length} isLoading={isLoading} />
      {rowSize === 'fit' ? (
        <FittedChart {...{ state, layout, openDiff, axis }} />
      ) : (
        <Chart
          {...{ state, geometry, layout, openDiff, axis }}
          showsOverview={panes.overview}
          onOverflow={setOverflows}
        />
      )}
      {state.hasDetail && <Detail {...{ state, layout, commands, ranking }} isNarrow={panes.isNarrow} />}
      {panes.ranking && !panes.isNarrow && <RankingPane state={state} ranking={ranking} />}
      {panes.shapes && <Shapes onClose={commands.toggleShapes} />}
      <p class="unseen" role="status">
        {pieces[0] && `${partName(pieces[0].part)}, ${plural(partTokens, 'token')}`}
      </p>
    </div>
  );
}
