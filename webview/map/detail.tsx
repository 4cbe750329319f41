import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../src/core/base/format';
import type { Ranking } from '../../src/core/parts/part';
import { withControlsShown } from '../../src/core/view/labels';
import type { TurnDetail } from '../../src/core/view/map-detail';
import { isWasteful } from '../../src/core/view/map-rows';
import { IconButton } from '../icon';
import { CaveatNote } from './caveat';
import { focusRows, type Commands } from './commands';
import { DiffTab } from './diff';
import { PromptTab } from './prompt';
import { RankingPane } from './ranking';
import { useAnswer, useShared, type PlacedLayout } from './shared';
import type { MapState, Tab } from './state';
import { Why } from './why';

interface Props {
  state: MapState;
  layout: PlacedLayout | undefined;
  commands: Commands;
  /** In a narrow map, the ranking is one of the tabs. */
  isNarrow: boolean;
  ranking: Ranking | undefined;
}

/** The pane under the rows, about the selected turn. */
export function Detail({ state, layout, commands, isNarrow, ranking }: Props): VNode {
  const { host } = useShared();
  const { selected, against, turns, set } = state;
  const [height, setHeight] = useState<number>();
  const detail = useAnswer('detail', selected ? [{ turn: selected.n, against }] : null);

  const names = new Map<Tab, string>([['why', selected && isWasteful(selected) ? 'Why it missed' : 'Summary']]);
  if (host.hasText && selected) {
    names.set('diff', detail?.against ? `Diff with turn ${count(detail.against)}` : 'Diff');
    names.set('prompt', 'Prompt').set('reply', 'Reply');
  }
  if (isNarrow) names.set('parts', 'What fills the prompt');
  const tab = names.has(state.tab) ? state.tab : 'why';
  const index = selected ? turns.indexOf(selected) : -1;
  const stepTo = (offset: number): void => {
    const turn = turns[index + offset];
    if (turn) state.select(turn.n);
  };
  const close = (): void => {
    set({ hasDetail: false });
    focusRows();
  };

  const body = (): VNode | false | undefined => {
    if (tab === 'parts') return <RankingPane state={state} ranking={ranking} />;
    if (!selected) return <p class="dim">Select a turn to see what it read, what it lost and why.</p>;
    if (tab === 'diff') return <DiffTab compared={{ turn: selected.n, against }} />;
    if (tab === 'reply') return detail && <Reply reply={detail.reply} />;
    if (tab === 'why') return detail && <Why detail={detail} />;
    const onShowAll = (): void => set({ part: null });
    const key = `${selected.n} ${state.part}`;
    return layout && <PromptTab key={key} turn={selected} layout={layout} part={state.part} onShowAll={onShowAll} />;
  };
  return (
    <section
      class={`map-detail tab-${tab} ${height === undefined ? '' : 'is-resized'}`}
      aria-label="Details"
      style={{ height: height && `${height}px` }}
    >
      <Sash onResize={setHeight} />
      <header>
        {selected && <h2>Turn {count(selected.n)}</h2>}
        <Tabs names={names} current={tab} onChange={(next) => set({ tab: next })} />
        <div class="tools">
          <IconButton icon="chevron-up" label="Previous Turn (↑)" isDisabled={index <= 0} onClick={() => stepTo(-1)} />
          <IconButton
            icon="chevron-down"
            label="Next Turn (↓)"
            isDisabled={index === turns.length - 1}
            onClick={() => stepTo(1)}
          />
          {host.editor && selected && (
            <IconButton icon="diff" label="Open the Diff (Enter)" onClick={commands.openDiff} />
          )}
          <IconButton icon="close" label="Hide the Details" onClick={close} />
        </div>
      </header>
      <div key={tab} class="detail-body" role="tabpanel" aria-labelledby={`tab-${tab}`} tabIndex={0}>
        {(tab === 'diff' || tab === 'prompt') && <CaveatNote caveat={detail?.caveat} />}
        {body()}
      </div>
    </section>
  );
}

function Tabs({
  names,
  current,
  onChange,
}: {
  names: Map<Tab, string>;
  current: Tab;
  onChange: (tab: Tab) => void;
}): VNode {
  const tabs = [...names.keys()];
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && tabs.at((tabs.indexOf(current) + step) % tabs.length);
    if (!next) return;
    onChange(next);
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {tabs.map((tab) => (
        <button
          key={tab}
          id={`tab-${tab}`}
          type="button"
          role="tab"
          aria-selected={tab === current}
          tabIndex={tab === current ? 0 : -1}
          onClick={() => onChange(tab)}
        >
          {names.get(tab)}
        </button>
      ))}
    </div>
  );
}

/** The pane's upper edge, to drag. */
function Sash({ onResize }: { onResize: (height: number) => void }): VNode {
  const drag = (event: PointerEvent): void => {
    const sash = event.currentTarget as HTMLElement;
    if (event.type === 'pointerdown') sash.setPointerCapture(event.pointerId);
    const pane = (sash.parentElement as HTMLElement).getBoundingClientRect();
    if (sash.hasPointerCapture(event.pointerId)) onResize(pane.bottom - event.clientY);
  };
  return <div class="sash" onPointerDown={drag} onPointerMove={drag} />;
}

function Reply({ reply }: Pick<TurnDetail, 'reply'>): VNode {
  if (reply.length === 0) return <p class="dim">This log does not hold the reply to this turn.</p>;
  return (
    <div class="pieces">
      {reply.map(({ label, text }, index) => (
        <div key={index}>
          <b>{withControlsShown(label)}</b>
          <pre class="plain-text">{withControlsShown(text)}</pre>
        </div>
      ))}
    </div>
  );
}
