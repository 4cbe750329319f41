import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { AgentLogs } from './agent-logs';

const WALKTHROUGHS_LOAD_MS = 1000;

/** The view that offers a start. While it shows, coding agents' conversations are looked for. */
export function registerWelcome(agentLogs: AgentLogs): vscode.Disposable {
  const welcome = vscode.window.createTreeView<vscode.TreeItem>('cacheblame.welcome', {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item) => item },
  });
  agentLogs.watch('welcome', welcome.visible);
  return vscode.Disposable.from(
    welcome,
    welcome.onDidChangeVisibility(({ visible }) => agentLogs.watch('welcome', visible)),
  );
}

export async function openWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`);
  // The editor loads the walkthroughs of extensions only once one is asked for, and shows its own until then.
  await open();
  await setTimeout(WALKTHROUGHS_LOAD_MS);
  await open();
}
