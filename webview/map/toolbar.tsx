import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { count, plural } from '../../src/core/base/format';
import { withControlsShown } from '../../src/core/view/labels';
import type { MapConversation } from '../../src/core/view/map';
import { isWasteful } from '../../src/core/view/map-rows';
import { Icon, IconButton } from '../icon';
import type { Commands } from './commands';
import { Segmented } from './controls';
import type { Panes } from './panes';
import { useShared } from './shared';
import type { MapState } from './state';
import { wasteFigure } from './words';
import { MOST_ZOOM } from './zoom';

const ROW_SIZES = { labelled: 'Labelled', compact: 'Compact', fit: 'Fit all' };
const TURN_KINDS = { all: 'All turns', misses: 'Misses' };

export function Toolbar({ state, panes, commands }: { state: MapState; panes: Panes; commands: Commands }): VNode {
  const { editor } = useShared().host;
  const { set, zoom } = state;
  const hasNoMiss = !state.turns.some(isWasteful);
  return (
    <header class="map-toolbar">
      <Conversations />
      <label class="map-field map-filter">
        <Icon name="filter" />
        <input
          type="text"
          placeholder="Filter by text, tool or cause"
          aria-label="Filter by text, tool or cause"
          title="Filter (Ctrl+F)"
          spellcheck={false}
          value={state.filter}
          onInput={({ currentTarget }) => set({ filter: currentTarget.value })}
          onKeyDown={({ key }) => {
            if (key === 'Enter' || key === 'ArrowDown') commands.enterRows();
          }}
        />
      </label>
      <Segmented
        label="Turns to show"
        options={TURN_KINDS}
        value={state.isOnlyMisses ? 'misses' : 'all'}
        onChange={(kind) => set({ isOnlyMisses: kind === 'misses' })}
      />
      <div class="tools">
        <IconButton
          icon="arrow-up"
          label="Previous Miss (Shift+F8)"
          isDisabled={hasNoMiss}
          onClick={commands.previousMiss}
        />
        <IconButton icon="arrow-down" label="Next Miss (F8)" isDisabled={hasNoMiss} onClick={commands.nextMiss} />
        <span class="dim roomy">Next miss</span>
      </div>
      <div class="tools at-end">
        <span class="dim roomy">Rows</span>
        <Segmented label="Rows" options={ROW_SIZES} value={state.rowSize} onChange={(rowSize) => set({ rowSize })} />
      </div>
      <div class="tools">
        <IconButton icon="zoom-out" label="Zoom Out (-)" isDisabled={zoom === 1} onClick={commands.zoomOut} />
        <IconButton icon="zoom-in" label="Zoom In (+)" isDisabled={zoom === MOST_ZOOM} onClick={commands.zoomIn} />
      </div>
      <div class="tools">
        {panes.offersOverview && (
          <IconButton
            icon={panes.overview ? 'layout-sidebar-left' : 'layout-sidebar-left-off'}
            label="Overview"
            isPressed={panes.overview}
            onClick={commands.toggleOverview}
          />
        )}
        <IconButton
          icon={state.hasDetail ? 'layout-panel' : 'layout-panel-off'}
          label="Details of the Turn"
          isPressed={state.hasDetail}
          onClick={() => set({ hasDetail: !state.hasDetail })}
        />
        <IconButton
          icon={panes.ranking ? 'layout-sidebar-right' : 'layout-sidebar-right-off'}
          label="What Fills the Prompt"
          isPressed={panes.ranking}
          onClick={commands.toggleRanking}
        />
        {editor && <IconButton icon="export" label="Export as HTML Report…" onClick={() => editor.exportReport()} />}
        <IconButton
          icon="question"
          label="Shapes to Look For (?)"
          isPressed={panes.shapes}
          onClick={commands.toggleShapes}
        />
      </div>
    </header>
  );
}

function Conversations(): VNode {
  const { host, view } = useShared();
  const { conversations, chosen } = view;
  const choose = (value: string): void => host.choose(value === 'all' ? null : Number(value));
  const hasSeveral = conversations.length > 1;
  const options = useMemo(
    () =>
      conversations.map((conversation) => (
        <option key={conversation.id} value={conversation.id}>
          {withControlsShown(hasSeveral ? describe(conversation) : conversation.title)}
        </option>
      )),
    [conversations],
  );
  return (
    <label class="map-field map-picker">
      <Icon name="comment-discussion" />
      <select
        aria-label="Conversation"
        value={hasSeveral ? (chosen ?? 'all') : conversations[0]?.id}
        onChange={({ currentTarget }) => choose(currentTarget.value)}
      >
        {hasSeveral && <option value="all">All {count(conversations.length)} conversations</option>}
        {options}
      </select>
      <Icon name="chevron-down" />
    </label>
  );
}

function describe(conversation: MapConversation): string {
  const waste = wasteFigure(conversation);
  return [conversation.title, plural(conversation.turns, 'turn'), waste && `${waste} wasted`]
    .filter(Boolean)
    .join(' · ');
}
