import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ComparedFault, Comparison } from '../../src/core/compare/comparison';
import { figureRows } from '../../src/core/compare/figures';
import type { ToComparePanel } from '../../src/editor/messages';
import '../base.css';
import { useHost } from '../host';
import './compare.css';

const STATUS: Record<ComparedFault['status'], [label: string, style: string]> = {
  cured: ['Fixed', 'is-good'],
  remaining: ['Still there', 'is-bad'],
  unproven: ['Not proven', 'is-uncached'],
  introduced: ['New', 'is-bad'],
};

function ComparePanel(): VNode | null {
  const [page, setPage] = useState<ToComparePanel>();
  useHost(setPage);
  if (!page) return null;
  const { comparison, names } = page;
  const { passed, faults, missing, breaches, notes } = comparison;
  return (
    <main class="compare">
      <h1 class={passed ? 'is-good' : 'is-bad'}>{verdictOf(comparison)}</h1>
      {breaches.map((breach) => (
        <p key={breach}>{breach}</p>
      ))}
      {faults.map(({ id, status, title, message }) => (
        <p key={id + status}>
          <strong>{title}:</strong> <span class={STATUS[status][1]}>{STATUS[status][0]}.</span> {message}
        </p>
      ))}
      {missing.length > 0 && (
        <section>
          <h2 class="caps">The model no longer gets</h2>
          {missing.map((text) => (
            <pre key={text}>{text}</pre>
          ))}
        </section>
      )}
      <Figures comparison={comparison} names={names} />
      {notes.map((note) => (
        <p key={note} class="dim">
          {note}
        </p>
      ))}
    </main>
  );
}

function verdictOf({ passed, cured, remaining, introduced, missing, unreached }: Comparison): string {
  if (passed && unreached.length) return 'No findings, and no text is missing, as far as the runs are alike';
  if (passed)
    return cured.length ? 'Fixed, and the model still gets all of its text' : 'No findings, and no text is missing';
  if (missing.length) return 'Text has gone missing from the prompt';
  if (introduced.length) return 'There is a new finding';
  return remaining.length ? 'Not fixed yet' : 'The last run could not be checked';
}

function Figures({ comparison, names }: Pick<ToComparePanel, 'comparison' | 'names'>): VNode {
  return (
    <table>
      <tr>
        <td />
        {names.map((name, index) => (
          <th key={index} scope="col">
            {name}
          </th>
        ))}
      </tr>
      {figureRows(comparison).map(({ label, cells }) => (
        <tr key={label}>
          <th scope="row">{label}</th>
          {cells.map((cell, index) => (
            <td key={index} class="figure">
              {cell}
            </td>
          ))}
        </tr>
      ))}
    </table>
  );
}

render(<ComparePanel />, document.getElementById('root') as HTMLElement);
