import { basename } from 'node:path';
import * as vscode from 'vscode';
import { listCaptures } from '../../logs/store/files';
import type { Comparison } from '../../core/compare/comparison';
import { captureFolder } from '../capturing';
import type { ToComparePanel } from '../messages';
import { attempt, pick } from '../notify';
import { prices } from '../open-log';
import { loadPanel } from '../page';
import type { Services } from './services';

interface Run extends vscode.QuickPickItem {
  file: string;
}

function showComparison({ extensionUri }: vscode.ExtensionContext, comparison: Comparison, names: string[]): void {
  const panel = vscode.window.createWebviewPanel('cacheblame.compare', 'Compare Runs', vscode.ViewColumn.Active);
  const message: ToComparePanel = { comparison, names };
  panel.webview.onDidReceiveMessage(() => attempt(panel.webview.postMessage(message)));
  loadPanel(panel, extensionUri, 'compare');
}

/** Asks for the runs one by one, since their order matters. */
export async function compareLogs({ context, worker }: Services): Promise<void> {
  const captures = (await listCaptures(captureFolder(context))).map(({ file, project, modified }) => ({
    label: project,
    description: new Date(modified).toLocaleString(vscode.env.language),
    file,
  }));
  const [browse, done] = [{ label: 'Choose a file…' }, { label: 'Compare these' }];
  const runs: Run[] = [];
  for (;;) {
    const rest = captures.filter(({ file }) => !runs.some((run) => run.file === file));
    const title = ['The run before', 'The run after'][runs.length] ?? `${runs.length} runs are chosen`;
    const choices = [...(runs.length > 1 ? [done] : []), browse, ...rest];
    const choice = await pick<vscode.QuickPickItem & Partial<Run>>(choices, { title });
    if (!choice) return;
    if (choice.label === done.label && !choice.file) break;
    const file = choice.file ?? (await vscode.window.showOpenDialog({ title }))?.[0]?.fsPath;
    if (file) runs.push({ file, label: choice.file ? `${choice.label}, ${choice.description}` : basename(file) });
  }
  const files = runs.map(({ file }) => file);
  const names = runs.map(({ label }) => label);
  showComparison(context, await worker.call('compare', files, { prices: prices() }), names);
}
