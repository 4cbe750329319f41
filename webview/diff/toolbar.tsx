import type { VNode } from 'preact';
import { VERDICT_MARKS } from '../../src/core/view/labels';
import type { DiffPage } from '../../src/worker/protocol';
import { Button } from '../controls';
import { send } from '../host';

interface Props {
  page: DiffPage;
  isSplit: boolean;
  isExpanded: boolean;
  toggleSplit: () => void;
  toggleExpanded: () => void;
  openFind: () => void;
}

export function Toolbar({ page, isSplit, isExpanded, toggleSplit, toggleExpanded, openFind }: Props): VNode {
  const { view, title, conversation, steps } = page;
  const about = [conversation, view.model].filter(Boolean).join(' · ');
  return (
    <nav class="toolbar">
      <div class="subject">
        {steps && <Arrow sign="‹" label="Previous turn (←)" turn={steps.previous} />}
        <h1 class={steps ? 'figure' : 'files'}>{title}</h1>
        {steps && <Arrow sign="›" label="Next turn (→)" turn={steps.next} />}
        <span class={`badge is-${view.verdict}`}>
          {VERDICT_MARKS[view.verdict]} {view.verdict}
        </span>
        <span class="about dim cut grow" title={about}>
          {about}
        </span>
      </div>
      <div class="buttons">
        {steps ? (
          <Button
            appearance="icon"
            label="Next miss (N)"
            disabled={steps.nextMiss === null}
            onClick={show(steps.nextMiss)}
          >
            Next miss
          </Button>
        ) : (
          <Button appearance="icon" label="Swap the earlier and the later file" onClick={() => send({ type: 'swap' })}>
            Swap
          </Button>
        )}
        <Button appearance="icon" label="Find, also in folded text" onClick={openFind}>
          Find
        </Button>
        <Button appearance="icon" label="Expand or collapse all blocks (E)" onClick={toggleExpanded}>
          {isExpanded ? 'Collapse' : 'Expand all'}
        </Button>
        <Button appearance="icon" label="Switch between inline and side by side (S)" onClick={toggleSplit}>
          {isSplit ? 'Inline' : 'Side by side'}
        </Button>
        <Button appearance="icon" label="Open as text diff" onClick={() => send({ type: 'textDiff' })}>
          Text diff
        </Button>
      </div>
    </nav>
  );
}

export function Arrow({ sign, label, turn }: { sign: string; label: string; turn: number | null }): VNode {
  return (
    <Button appearance="icon" label={label} disabled={turn === null} onClick={show(turn)}>
      <span class="arrow">{sign}</span>
    </Button>
  );
}

function show(turn: number | null): () => void {
  return () => turn && send({ type: 'showTurn', turn });
}
