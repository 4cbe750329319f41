import type { VNode } from 'preact';
import type { DiffLine, FileDiff } from '../../src/api/editor/choice-view';
import { Icon } from '../icon';

const SIGNS = { same: '', added: '+', removed: '−' };

export function Size({ added, removed }: { added: number; removed: number }): VNode {
  return (
    <span class="lines figure">
      {added > 0 && <span class="is-good">+{added}</span>} {removed > 0 && <span class="is-bad">−{removed}</span>}
    </span>
  );
}

/** A new file starts folded, so that the changes to the user's own code are in sight. */
export function File({ name, isNew, hunks }: FileDiff): VNode {
  const countOf = (kind: DiffLine['kind']): number => hunks.flat().filter((line) => line.kind === kind).length;
  return (
    <details class="file" open={!isNew}>
      <summary>
        <Icon name="chevron-right" />
        <b>{name}</b>
        <Size added={countOf('added')} removed={countOf('removed')} />
        {isNew && <span class="dim">new file</span>}
      </summary>
      {hunks.map((lines, index) => (
        <div key={index} class="hunk">
          {lines.map(({ kind, number, text }) => (
            <div key={kind + number} class={`code ${kind}`}>
              <span class="dim">{number}</span>
              <span>{SIGNS[kind]}</span>
              <pre>{text}</pre>
            </div>
          ))}
        </div>
      ))}
    </details>
  );
}
