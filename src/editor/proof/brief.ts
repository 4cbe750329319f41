import * as vscode from 'vscode';
import type { Source } from '../../core/model/exchange';
import { workspaceFolders } from '../log-commands';
import { pick } from '../notify';
import { prices } from '../open-log';
import type { Proof } from './context';

const OPEN_CHAT = 'workbench.action.chat.open';

/** Hands a fault to a coding agent. `at` is the line of one that only lint sees. Nothing is sent for the user. */
export async function briefAgent({ context, log, worker }: Proof, finding?: string, at?: Source): Promise<void> {
  const folder = at && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(at.file))?.uri.fsPath;
  const source = log.source?.roots?.[0] ?? folder ?? workspaceFolders()[0];
  const logs = finding === undefined ? [] : (log.source?.paths ?? []);
  const program = ['node', context.asAbsolutePath('dist/cli.js')];
  const writing = worker.call('brief', logs, {
    source,
    finding,
    at: finding ? undefined : at,
    program,
    prices: prices(),
  });
  const progress = { location: vscode.ProgressLocation.Window, title: 'Writing the brief' };
  const query = await vscode.window.withProgress(progress, () => writing);

  const hasChat = (await vscode.commands.getCommands()).includes(OPEN_CHAT);
  const chat = { label: 'Put it in chat', detail: 'It stays unsent, so that you can read it first.' };
  const copy = { label: 'Copy it', detail: 'For Claude Code, Codex or another agent.' };
  const choice = hasChat
    ? await pick([chat, copy], { title: 'A brief with the evidence, the lines and the rules' })
    : copy;
  if (choice?.label === chat.label) await vscode.commands.executeCommand(OPEN_CHAT, { query, isPartialQuery: true });
  if (choice?.label !== copy.label) return;
  await vscode.env.clipboard.writeText(query);
  void vscode.window.showInformationMessage('The brief is on the clipboard. It quotes your prompt and your code.');
}
