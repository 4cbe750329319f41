import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Comparison } from '../../core/compare/comparison';
import type { ToComparePanel } from '../messages';
import { inBackground, pick } from '../notify';
import { prices } from '../open-log';
import { loadPanel } from '../page';
import { captureChoices } from '../stored-captures';
import type { Services } from './services';

interface Run extends vscode.QuickPickItem {
  file: string;
}

function showComparison({ extensionUri }: vscode.ExtensionContext, comparison: Comparison, names: string[]): void {
  const panel = vscode.window.createWebviewPanel('cacheblame.compare', 'Compare Runs', vscode.ViewColumn.Active);
  const message: ToComparePanel = { comparison, names };
  panel.webview.onDidReceiveMessage(() => inBackground(panel.webview.postMessage(message)));
  loadPanel(panel, extensionUri, 'compare');
}

/** Asks for the runs one by one, since their order matters. */
export async function compareLogs({ context, log, worker }: Services): Promise<void> {
  const captures = (await captureChoices(context, log)).map(({ capture, ...shown }) => ({
    ...shown,
    file: capture.file,
  }));
  const browse = { label: 'Choose a File…' };
  const done = { label: 'Compare These Runs' };
  const runs: Run[] = [];
  for (;;) {
    const rest = captures.filter(({ file }) => !runs.some((run) => run.file === file));
    const title = ['Choose the earlier run', 'Choose the later run'][runs.length] ?? `${runs.length} runs are chosen`;
    const choices = [...(runs.length > 1 ? [done] : []), browse, ...rest];
    const options = { title, matchOnDescription: true, matchOnDetail: true };
    const choice = await pick<vscode.QuickPickItem & Partial<Run>>(choices, options);
    if (!choice) return;
    if (choice.label === done.label && !choice.file) break;
    const file = choice.file ?? (await vscode.window.showOpenDialog({ title }))?.[0]?.fsPath;
    if (file) runs.push({ file, label: choice.file ? `${choice.label} · ${choice.description}` : basename(file) });
  }
  const files = runs.map(({ file }) => file);
  const names = runs.map(({ label }) => label);
  showComparison(context, await worker.call('compare', files, { prices: prices() }), names);
}
