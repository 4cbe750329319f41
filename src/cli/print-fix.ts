import type { ListedChoice as Choice } from '../api/choice';
import type { FixReport } from '../api/fix';
import type { FindingResult } from '../api/fixing/result';
import type { Verification } from '../api/verify';
import { dollars, list, percent } from '../core/base/format';
import type { Outcome } from '../core/model/outcome';
import { paint, printable, printLine, printTable } from './terminal';

const MOST_TEXTS = 10;

const STATES: Record<Choice['state'], string> = {
  'not-tried': 'Not tried',
  waiting: 'Waiting',
  running: 'Running',
  proven: 'Proven',
  'proven-with-loss': 'Proven but loses text',
  'still-misses': 'Still misses',
  'loses-text': 'Loses text',
  'costs-more': 'Costs more',
  crashed: 'Crashed',
  'not-proven': 'Not proven',
};

const STATUSES: Record<FindingResult['status'], string> = {
  fixed: '✓ Fixed',
  untried: '? Edited, not tried',
  open: '✕ Open',
};

export function printFix(
  { findings, files, patch, addedLines, removedLines, saving }: FixReport,
  isDry: boolean,
): void {
  for (const { status, title, message, choices } of findings) {
    printLine(isDry ? title : `${STATUSES[status]}: ${title}`);
    if (!isDry || !choices.length) printLine(`  ${message}`);
    if (choices.length) printTable(['edit', 'lines', 'saving', 'trial', 'what it does'], choices.map(rowOf));
    for (const choice of choices) printDetails(choice, isDry);
    console.log();
  }
  printPatch(patch);
  const saved = saving === null ? '' : ` In the trial, the input cost ${percent(saving)} less.`;
  if (!findings.length) printLine('The log has no open findings.');
  else if (files.length)
    printLine(`Edited ${list(files, files.length)}: +${addedLines} −${removedLines} lines.${saved}`);
  else printLine('No file was changed.');
  for (const { applied, choices } of findings) {
    const note = choices.find(({ id }) => id === applied)?.note;
    if (note) printLine(`Note: ${note}`);
  }
}

export function printVerification({ finding, passed, outcome }: Verification): void {
  const verdict = `${passed ? '✓' : '✕'} ${STATES[outcome.state]}`;
  console.log(`${paint(passed ? 'green' : 'red', verdict)}: ${printable(finding.title)}`);
  printLine(`  ${outcome.message}`);
  if (outcome.state === 'crashed') return;
  printFigures(outcome);
  if (outcome.missing.length) printLine('The model no longer gets:');
  for (const text of outcome.missing.slice(0, MOST_TEXTS)) printLine(`  “${text}”`);
  const more = outcome.missing.length - MOST_TEXTS;
  if (more > 0) printLine(`  ${more} more; --json lists them all.`);
  for (const { title, isNew } of outcome.otherFindings) {
    printLine(`${isNew ? 'New finding' : 'Still open'}: ${title}`);
  }
}

function printFigures({ before, after }: Outcome): void {
  printTable(
    ['estimated', 'before', 'after'],
    [
      ['Turns with this finding', String(before.misses), String(after.misses)],
      ['Read from the cache', percent(before.hitRate), percent(after.hitRate)],
      ['Input cost', dollars(before.inputUsd), dollars(after.inputUsd)],
    ],
  );
}

function rowOf({ id, addedLines, removedLines, predictedSaving, outcome, state, title }: Choice): string[] {
  const measured = outcome && outcome.state !== 'crashed' ? share(outcome.saving) : undefined;
  const predicted = predictedSaving === null || outcome ? '–' : `~${share(predictedSaving)}`;
  return [id, `+${addedLines} −${removedLines}`, measured ?? predicted, STATES[state], title];
}

function share(saving: number): string {
  return saving <= -0.005 ? `−${Math.round(-100 * saving)}%` : percent(Math.max(0, saving));
}

function printDetails({ id, loss, note, outcome, patch }: Choice, isDry: boolean): void {
  if (isDry) {
    console.log();
    printLine(`${id}: ${[note, loss].filter(Boolean).join(' ')}`);
    printPatch(patch);
  } else if (outcome && !outcome.state.startsWith('proven')) printLine(`  ${id}: ${outcome.message}`);
  else if (loss && !outcome) printLine(`  ${id}: ${loss} Apply it with --edit ${id}.`);
}

function printPatch(patch: string): void {
  for (const line of patch.split(/\r?\n/).slice(0, -1)) {
    const text = line.split('\t').map(printable).join('\t');
    if (line.startsWith('+')) console.log(paint('green', text));
    else console.log(line.startsWith('-') ? paint('red', text) : text);
  }
}
