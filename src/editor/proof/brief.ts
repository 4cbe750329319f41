import * as vscode from 'vscode';
import { pick } from '../notify';
import type { Services } from './services';
import type { Subject } from './subject';

const OPEN_CHAT = 'workbench.action.chat.open';

/** Hands a finding to a coding agent. Nothing is sent for the user. */
export async function briefAgent({ context, worker }: Services, subject: Subject): Promise<void> {
  const { logs, options, hasSource, finding } = subject;
  if (finding?.client) throw new Error(`${finding.client} sent these requests, so there is no code of yours to fix.`);
  if (!hasSource) throw new Error('Open the folder with your agent’s code first.');
  const program = ['node', context.asAbsolutePath('dist/cli.js')];
  const writing = worker.call('brief', logs, { ...options, program });
  const progress = { location: vscode.ProgressLocation.Window, title: 'Writing instructions for a coding agent' };
  const query = await vscode.window.withProgress(progress, () => writing);

  const hasChat = (await vscode.commands.getCommands()).includes(OPEN_CHAT);
  const chat = { label: 'Put it in chat', detail: 'It stays unsent, so that you can read it first.' };
  const copy = { label: 'Copy it', detail: 'For Claude Code, Codex or another agent.' };
  const choice = hasChat
    ? await pick([chat, copy], { title: 'Instructions for a coding agent, with the evidence and the lines' })
    : copy;
  if (choice?.label === chat.label) await vscode.commands.executeCommand(OPEN_CHAT, { query, isPartialQuery: true });
  if (choice?.label !== copy.label) return;
  await vscode.env.clipboard.writeText(query);
  void vscode.window.showInformationMessage(
    'The instructions are on the clipboard. They quote your prompt and your code.',
  );
}
