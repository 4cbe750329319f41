import type { VNode } from 'preact';
import { VERDICT_MARKS } from '../../src/core/view/labels';
import type { DiffPage } from '../../src/worker/protocol';
import { Button } from '../controls';
import { send } from '../host';

interface Props {
  page: DiffPage;
  isSplit: boolean;
  toggleSplit: () => void;
}

export function Toolbar({ page: { view, title, previous, next, nextMiss }, isSplit, toggleSplit }: Props): VNode {
  const go = (turn: number | null) => (): void => send({ type: 'showTurn', turn: turn ?? view.turn });
  return (
    <nav class="toolbar">
      <Button appearance="icon" label="Previous turn (←)" disabled={previous === null} onClick={go(previous)}>
        <span class="arrow">‹</span>
      </Button>
      <h1 class="figure">{title}</h1>
      <Button appearance="icon" label="Next turn (→)" disabled={next === null} onClick={go(next)}>
        <span class="arrow">›</span>
      </Button>
      <span class={`badge is-${view.verdict}`}>
        {VERDICT_MARKS[view.verdict]} {view.verdict}
      </span>
      <span class="dim cut grow">{view.model}</span>
      <Button appearance="icon" label="Next miss (N)" disabled={nextMiss === null} onClick={go(nextMiss)}>
        Next miss
      </Button>
      <Button appearance="icon" label="Switch between inline and side by side (S)" onClick={toggleSplit}>
        {isSplit ? 'Inline' : 'Side by side'}
      </Button>
      <Button appearance="icon" onClick={() => send({ type: 'textDiff' })}>
        Open as text diff
      </Button>
    </nav>
  );
}
