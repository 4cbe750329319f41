import type { VNode } from 'preact';
import { count, plural } from '../../src/core/base/format';
import type { DiffView } from '../../src/core/view/diff-view';
import { defused } from '../../src/core/view/labels';

/** The differences that a provider should ignore, for when a gateway does not. */
export function Respelled({ respelled }: Pick<DiffView, 'respelled'>): VNode | null {
  if (!respelled.count) return null;
  const more = respelled.count - respelled.blocks.length;
  return (
    <details class="respelled">
      <summary class="dim">{plural(respelled.count, 'block')} with the same content, sent in another form</summary>
      {respelled.blocks.map(({ path, how, before, after }) => (
        <div key={path} class="block">
          <p class="block-head">
            <b>{defused(path)}</b>
            <span class="dim">{how}</span>
          </p>
          {before !== after && (
            <div class="text">
              <p class="side before">{defused(before)}</p>
              <p class="side after">{defused(after)}</p>
            </div>
          )}
        </div>
      ))}
      {more > 0 && <p class="dim">and {count(more)} more</p>}
    </details>
  );
}
