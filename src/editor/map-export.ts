import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import type { Code } from './code';
import { asPlainText, pick } from './notify';
import type { OpenLog } from './open-log';

const CHOICES = [
  {
    label: 'With prompt text',
    detail: 'Whoever gets the page can read the prompts, tool results and replies.',
    hasText: true,
  },
  {
    label: 'Without prompt text',
    detail: 'Only sizes, times, costs and causes. Titles, headings and tool names are left out too.',
    hasText: false,
  },
];

/** Writes what the map shows as one page: the chosen conversation, or else the whole log. */
export async function exportReport(log: OpenLog, code: Code): Promise<void> {
  const { source, summary } = log;
  if (!source || !summary?.totals.turns) throw new Error('Open a log or capture some requests first.');
  const what = summary.shown.conversation === null ? 'the Log' : 'This Conversation';
  const choice = await pick(CHOICES, { title: `Export ${what} as an HTML Report` });
  if (!choice) return;
  const target = await vscode.window.showSaveDialog({
    title: 'Save the report',
    defaultUri: vscode.Uri.file(join(homedir(), 'cache-report.html')),
    filters: { HTML: ['html'] },
  });
  if (!target) return;

  const places: Record<string, string> = {};
  for (const [finding, { place }] of Object.entries(code.extras())) if (place) places[finding] = place;
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Writing the report' }, () =>
    log.worker.call('exportReport', target.fsPath, { title: source.title, hasText: choice.hasText, places }),
  );
  const holds = choice.hasText ? 'It holds prompt text.' : 'It holds no prompt text.';
  void vscode.window.showInformationMessage(asPlainText(`Wrote ${basename(target.fsPath)}. ${holds}`));
}
