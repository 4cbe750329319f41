import type { VNode } from 'preact';
import { count, plural } from '../../src/core/base/format';
import type { DiffView } from '../../src/core/view/diff-view';
import { withControlsShown } from '../../src/core/view/labels';
import { ValueChange } from './text';

/** The differences that a provider should ignore, for when a gateway does not. */
export function Respelled({ respelled }: Pick<DiffView, 'respelled'>): VNode | null {
  if (!respelled.count) return null;
  const more = respelled.count - respelled.blocks.length;
  return (
    <details class="respelled">
      <summary>
        <b>Ignored differences</b>{' '}
        <span class="dim">{plural(respelled.count, 'block')} with the same content, sent in another form</span>
      </summary>
      <p class="dim about">A provider should cache both forms as the same text. A gateway may not.</p>
      {respelled.blocks.map(({ path, how, before, after }) => (
        <div key={path} class="block">
          <p class="block-head">
            <span class="twist" />
            <b class="cut">{withControlsShown(path)}</b>
            <span class="dim">Sent {how}</span>
          </p>
          {before !== after && <ValueChange before={before} after={after} />}
        </div>
      ))}
      {more > 0 && <p class="dim about">And {count(more)} more.</p>}
    </details>
  );
}
