import type { VNode } from 'preact';
import { VERDICT_MARKS, VERDICT_NAMES } from '../../src/core/view/labels';
import type { DiffPage } from '../../src/api/editor/protocol';
import { Button } from '../controls';
import { send } from '../host';
import { Icon } from '../icon';
import type { View } from './views';

interface Props {
  page: DiffPage;
  views: View[];
  /** Undefined while the diff itself shows. */
  shown: View | undefined;
  isSplit: boolean;
  isExpanded: boolean;
  show: (view: View | undefined) => void;
  toggleSplit: () => void;
  toggleExpanded: () => void;
  openFind: () => void;
}

export function Toolbar(props: Props): VNode {
  const { view, title, conversation, steps } = props.page;
  const about = [conversation, view.model].filter(Boolean).join(' · ');
  return (
    <nav class="toolbar">
      <div class="subject">
        {steps && <Arrow icon="chevron-left" label="Previous turn (←)" turn={steps.previous} />}
        <h1 class={steps ? 'figure' : 'cut'} title={title}>
          {title}
        </h1>
        {steps && <Arrow icon="chevron-right" label="Next turn (→)" turn={steps.next} />}
        <span class={`badge is-${view.verdict}`}>
          {VERDICT_MARKS[view.verdict]} {VERDICT_NAMES[view.verdict]}
        </span>
        <span class="about dim cut grow" title={about}>
          {about}
        </span>
      </div>
      <div class="tools">
        <Tabs {...props} />
        <Actions {...props} />
      </div>
    </nav>
  );
}

function Tabs({ page, views, shown, show }: Props): VNode | null {
  if (views.length === 0) return null;
  const tab = (view: View | undefined, title: string, hover?: string): VNode => (
    <button key={title} type="button" aria-pressed={view === shown} title={hover} onClick={() => show(view)}>
      {title}
    </button>
  );
  return (
    <div class="tabs" role="group" aria-label="View">
      {tab(undefined, page.view.against === null ? 'Prompt' : 'Diff')}
      {views.map((view) => tab(view, view.title, `${view.title} (${view.shortcut.toUpperCase()})`))}
    </div>
  );
}

/** Only those that would do something here. */
function Actions({ page, shown, isSplit, isExpanded, toggleSplit, toggleExpanded, openFind }: Props): VNode {
  const { view, steps, hasRequest } = page;
  const blocks = shown ? [] : view.layers.flatMap((layer) => layer.blocks);
  const hasText = blocks.some((block) => block.hasText);
  const hasEdit = blocks.some(({ status }) => status === 'edited');
  return (
    <div class="buttons">
      {hasText && <Action icon="search" label="Find, also in folded text (Ctrl+F)" onClick={openFind} />}
      {hasText && (
        <Action
          icon={isExpanded ? 'collapse-all' : 'expand-all'}
          label={isExpanded ? 'Collapse all (E)' : 'Expand all (E)'}
          onClick={toggleExpanded}
        />
      )}
      {hasEdit && (
        <Action
          icon={isSplit ? 'split-vertical' : 'split-horizontal'}
          label={isSplit ? 'Show inline (S)' : 'Show side by side (S)'}
          onClick={toggleSplit}
        />
      )}
      {hasText && view.against !== null && (
        <Action icon="diff" label="Open as text diff (T)" onClick={() => send({ type: 'textDiff' })} />
      )}
      {hasRequest && (
        <Action
          icon="json"
          label="Open request as JSON (J)"
          onClick={() => send({ type: 'openJson', side: 'request' })}
        />
      )}
      {!steps && <Action icon="arrow-swap" label="Swap the two files" onClick={() => send({ type: 'swap' })} />}
      {steps?.nextMiss && (
        <Button appearance="icon" label="Next miss (F8)" onClick={() => showTurn(steps.nextMiss)}>
          Next miss
        </Button>
      )}
    </div>
  );
}

export function Action({
  icon,
  ...button
}: {
  icon: string;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}): VNode {
  return (
    <Button appearance="icon" {...button}>
      <Icon name={icon} />
    </Button>
  );
}

export function Arrow({ icon, label, turn }: { icon: string; label: string; turn: number | null }): VNode {
  return <Action icon={icon} label={label} disabled={turn === null} onClick={() => showTurn(turn)} />;
}

export function showTurn(turn: number | null | undefined): void {
  if (turn) send({ type: 'showTurn', turn });
}
