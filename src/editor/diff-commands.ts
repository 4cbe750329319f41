import * as vscode from 'vscode';
import type { Direction } from '../core/view/steps';
import type { DiffTarget } from '../api/editor/protocol';
import type { DiffPanel } from './diff-panel';
import type { Documents } from './documents';
import { pick, withoutIcons } from './notify';
import type { OpenLog } from './open-log';

/** The latest miss is one Enter away, and any two turns are two picks away. */
export async function diffTurns(log: OpenLog, panel: DiffPanel): Promise<void> {
  if (!log.source) throw new Error('Open a log, capture an agent or try the example first.');
  const latest = log.summary?.shown.latestMiss;
  if (!latest) throw new Error('There are no turns to compare yet.');
  await panel.show({ turn: latest });
}

const ENDS: Record<Direction, string> = {
  previous: 'This is the first turn.',
  next: 'This is the last turn.',
  previousMiss: 'There is no other miss.',
  nextMiss: 'There is no other miss.',
};
const NOTICE_MS = 3000;

/** The focus stays where it is, so that the key can be pressed again. The diff opens where nothing else shows the selection. */
export async function stepTo(
  log: OpenLog,
  panel: DiffPanel,
  step: Direction,
  isSelectionShown: boolean,
): Promise<void> {
  const turn = await log.worker.call('step', log.selected, step);
  if (turn) await (isSelectionShown ? log.select(turn) : panel.show({ turn }, true));
  else vscode.window.setStatusBarMessage(ENDS[step], NOTICE_MS);
}

export async function diffTwoTurns(log: OpenLog, panel: DiffPanel): Promise<void> {
  const choices = await log.worker.call('choices');
  const turns = choices.map((turn) => ({ ...turn, description: withoutIcons(turn.description) })).reverse();
  if (turns.length < 2) throw new Error('Open a log with at least two turns first.');
  const options = { title: 'Compare Two Turns', matchOnDescription: true };
  const later = await pick(turns, { ...options, placeHolder: 'The turn to show' });
  if (!later) return;
  const others = [...turns.filter(({ n }) => n < later.n), ...turns.filter(({ n }) => n > later.n)];
  const earlier = await pick(others, {
    ...options,
    placeHolder: `The turn to compare turn ${later.n} with`,
  });
  if (earlier) await panel.show({ turn: later.n, against: earlier.n });
}

/** Of two selected files, the first by name is the earlier. With none selected, it asks for one after the other. */
export async function compareFiles(panel: DiffPanel, selected: vscode.Uri[] = []): Promise<void> {
  const paths = selected.map(({ fsPath }) => fsPath).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  if (paths.length > 2) throw new Error('Select exactly two request files.');
  const earlier = paths[0] ?? (await askForFile('The earlier request'));
  const later = earlier && (paths[1] ?? (await askForFile('The later request', vscode.Uri.file(earlier))));
  if (earlier && later) await panel.show({ files: [earlier, later] });
}

async function askForFile(title: string, defaultUri?: vscode.Uri): Promise<string | undefined> {
  return (await vscode.window.showOpenDialog({ title, defaultUri }))?.[0]?.fsPath;
}

/** What the panel shows, or else the selected turn, or else the latest miss. */
function targetOf(log: OpenLog, panel: DiffPanel): DiffTarget {
  const turn = log.selected ?? log.summary?.shown.latestMiss;
  const target = panel.target ?? (turn ? { turn } : undefined);
  if (!target) throw new Error('Open a log first.');
  return target;
}

export async function openJson(
  log: OpenLog,
  panel: DiffPanel,
  documents: Documents,
  side: 'request' | 'response',
): Promise<void> {
  const { turn, text } = await log.worker.call('json', targetOf(log, panel), side);
  if (text === null) throw new Error(`This log does not hold the ${side} of turn ${turn}. A capture would.`);
  await vscode.window.showTextDocument(documents.add(`turn-${turn}.${side}.json`, text));
}

export async function openTextDiff(log: OpenLog, panel: DiffPanel, documents: Documents): Promise<void> {
  const { title, before, after } = await log.worker.call('texts', targetOf(log, panel));
  await vscode.commands.executeCommand(
    'vscode.diff',
    documents.add('before.txt', before),
    documents.add('after.txt', after),
    `${title} (text)`,
  );
}
