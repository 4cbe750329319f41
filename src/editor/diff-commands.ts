import * as vscode from 'vscode';
import type { DiffPanel } from './diff-panel';
import type { Documents } from './documents';
import { pick } from './notify';
import type { OpenLog } from './open-log';

/** The latest miss is one Enter away, and any two turns are two picks away. */
export async function diffTurns(log: OpenLog, panel: DiffPanel): Promise<void> {
  if (!log.source) throw new Error('Open a log, capture an agent or try the example first.');
  const latest = log.summary?.latestMiss;
  if (!latest) throw new Error('There are no turns to compare yet.');
  await panel.show({ turn: latest });
}

export async function diffTwoTurns(log: OpenLog, panel: DiffPanel): Promise<void> {
  const turns = (await log.worker.call('choices')).reverse();
  if (turns.length < 2) throw new Error('Open a log with at least two turns first.');
  const options = { title: 'Diff Any Two Turns', matchOnDescription: true };
  const later = await pick(turns, { ...options, placeHolder: 'The turn to show' });
  if (!later) return;
  const others = [...turns.filter(({ n }) => n < later.n), ...turns.filter(({ n }) => n > later.n)];
  const earlier = await pick(others, {
    ...options,
    placeHolder: `The turn to compare turn ${later.n} with`,
  });
  if (earlier) await panel.show({ turn: later.n, against: earlier.n });
}

export async function compareFiles(panel: DiffPanel, selected: vscode.Uri[] | undefined): Promise<void> {
  const files = selected?.length
    ? selected
    : await vscode.window.showOpenDialog({ title: 'Select two request files', canSelectMany: true });
  if (!files) return;
  const [earlier, later, ...more] = files
    .map(({ fsPath }) => fsPath)
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  if (!earlier || !later || more.length) throw new Error('Select exactly two request files.');
  await panel.show({ files: [earlier, later] });
}

export async function openTextDiff(log: OpenLog, panel: DiffPanel, documents: Documents): Promise<void> {
  const latest = log.summary?.latestMiss;
  const target = panel.target ?? (latest ? { turn: latest } : undefined);
  if (!target) throw new Error('Open a log first.');
  const { title, before, after } = await log.worker.call('texts', target);
  await vscode.commands.executeCommand(
    'vscode.diff',
    documents.add('before.txt', before),
    documents.add('after.txt', after),
    `${title} (text)`,
  );
}
