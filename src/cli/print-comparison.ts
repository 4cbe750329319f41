import { basename } from 'node:path';
import { plural } from '../core/base/format';
import type { ComparedFault, Comparison } from '../core/compare/comparison';
import { figureRows } from '../core/compare/figures';
import { BASES } from '../core/view/labels';
import { paint, printable, printLine, printTable } from './terminal';

const MOST_TEXTS = 20;

const STATUSES: Record<ComparedFault['status'], string> = {
  cured: '✓ Fixed',
  remaining: '✕ Remains',
  unproven: '? Not proven',
  introduced: '✕ New',
};

export function printComparison(comparison: Comparison): void {
  const { runs, faults, missing, breaches, notes, passed } = comparison;
  const files = runs.map(({ file }) => file);
  const names = files.map((file) => basename(file));
  printTable(
    ['', ...(new Set(names).size === names.length ? names : files).map(printable)],
    figureRows(comparison).map(({ label, cells }) => [label, ...cells]),
  );
  console.log();
  for (const { status, title, message } of faults) {
    printLine(`${STATUSES[status]}: ${title}`);
    printLine(`    Why: ${message}`);
  }
  if (missing.length) printLine('✕ The model no longer gets:');
  for (const text of missing.slice(0, MOST_TEXTS)) printLine(`    “${text}”`);
  if (missing.length > MOST_TEXTS) printLine(`    ${missing.length - MOST_TEXTS} more; --json lists them all.`);
  for (const breach of breaches) printLine(`✕ ${breach}`);
  for (const note of notes) printLine(`Note: ${note}`);

  const open = faults.filter(({ status }) => status !== 'cured').length;
  const outcome = [
    open ? `${plural(open, 'finding')} left` : 'no finding left',
    missing.length ? `${plural(missing.length, 'text')} missing` : 'no text found missing',
  ];
  const verdict = passed ? paint('green', 'Passed') : paint('red', 'Failed');
  console.log(`${verdict}: ${outcome.join(', ')}. Figures are ${BASES[runs[0]?.totals.basis ?? 'estimated']}.`);
}
