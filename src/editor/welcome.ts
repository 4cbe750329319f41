import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Conversation } from '../capture/logs/discover';
import { workspaceFolders } from './log-commands';
import { attempt, withoutIcons } from './notify';
import type { OpenLog } from './open-log';

const CLIENTS = { 'claude-code': 'Claude Code', codex: 'Codex' };

/** The welcome view, and below it this workspace's own Claude Code and Codex conversations. */
export function registerWelcome(log: OpenLog): vscode.Disposable {
  let found: Conversation[] = [];
  const changed = new vscode.EventEmitter<void>();
  const look = async (): Promise<void> => {
    found = await log.worker.call('discover', {
      home: homedir(),
      env: { ...process.env },
      workspaces: workspaceFolders(),
    });
    await vscode.commands.executeCommand('setContext', 'cacheblame.hasConversations', found.length > 0);
    changed.fire();
  };
  const welcome = vscode.window.createTreeView('cacheblame.welcome', {
    treeDataProvider: { getChildren: () => [], getTreeItem: itemOf },
  });
  const treeDataProvider = { onDidChangeTreeData: changed.event, getChildren: () => found, getTreeItem: itemOf };
  if (welcome.visible) attempt(look());
  return vscode.Disposable.from(
    welcome,
    welcome.onDidChangeVisibility(({ visible }) => visible && attempt(look())),
    vscode.window.createTreeView('cacheblame.conversations', { treeDataProvider }),
    vscode.commands.registerCommand('cacheblame.refreshConversations', look),
  );
}

function itemOf({ path, client, title, modified }: Conversation): vscode.TreeItem {
  return {
    label: withoutIcons(title),
    description: `${CLIENTS[client]} · ${new Date(modified).toLocaleString(vscode.env.language, { dateStyle: 'short', timeStyle: 'short' })}`,
    tooltip: path,
    accessibilityInformation: { label: `${title}, ${CLIENTS[client]}` },
    iconPath: new vscode.ThemeIcon('comment-discussion'),
    command: { title: 'Follow', command: 'cacheblame.openLog', arguments: [vscode.Uri.file(path)] },
  };
}
