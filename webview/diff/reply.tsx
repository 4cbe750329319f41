import type { VNode } from 'preact';
import { withControlsShown } from '../../src/core/view/labels';
import type { DiffPage } from '../../src/api/editor/protocol';
import { Link } from '../controls';
import { send } from '../host';

/** What the model answered to the later turn. */
export function Reply({ page: { reply, hasResponse, view } }: { page: DiffPage }): VNode {
  return (
    <div class="diff-body reply">
      <h2>
        <b>Reply to turn {view.turn}</b>
        <span class="dim grow">{reply.length === 0 && 'Its text is not in this log.'}</span>
        {hasResponse && <Link onClick={() => send({ type: 'openJson', side: 'response' })}>Open Response as JSON</Link>}
      </h2>
      {reply.map(({ label, text }, i) => (
        <div key={i} class="block">
          <p class="block-head">
            <span class="twist" />
            <b class="cut">{withControlsShown(label)}</b>
          </p>
          <div class="text">
            <p class="equal">{withControlsShown(text)}</p>
          </div>
        </div>
      ))}
    </div>
  );
}
