import type { VNode } from 'preact';
import { count } from '../../src/core/base/format';
import type { Compared } from '../../src/core/view/map-answers';
import { DiffBody } from '../diff/body';
import { useAnswer, useShared } from './shared';

export function DiffTab({ compared }: { compared: Compared }): VNode | null {
  const { host } = useShared();
  const view = useAnswer('diff', [compared]);
  if (view === undefined) return null;
  if (view === null) {
    return <p class="dim">This report holds the diffs of the largest misses only. Prompt shows this turn’s text.</p>;
  }
  const shown = { turn: view.turn, against: view.against ?? undefined };
  return (
    <>
      {view.isSupposed && (
        <p class="dim">
          Turn {count(view.turn)} is compared as if it had followed turn {count(view.against ?? 0)}.
        </p>
      )}
      <DiffBody
        key={`${view.turn} ${view.against}`}
        view={view}
        loadChunks={host.editor && ((blocks) => host.ask('chunks', shown, blocks))}
      />
    </>
  );
}
