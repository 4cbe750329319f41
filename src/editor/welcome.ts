import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Conversation } from '../logs/discovery/conversations';
import { show, workspaceFolders } from './log-commands';
import { attempt, withoutIcons } from './notify';
import type { OpenLog } from './open-log';

const WALKTHROUGHS_LOAD_MS = 1000;
/** The agents' folders may not exist yet and hold every workspace's logs, so they are polled and not watched. */
const LOOK_MS = 5000;
const CLIENTS = {
  'claude-code': 'Claude Code',
  cline: 'Cline',
  codex: 'Codex',
  copilot: 'Copilot Chat',
  'gemini-cli': 'Gemini CLI',
  'kilo-code': 'Kilo Code',
  opencode: 'OpenCode',
  pi: 'pi',
  'roo-code': 'Roo Code',
};

/** The welcome view, and below it the conversations that coding agents had in this workspace. */
export function registerWelcome(
  { storageUri, globalStorageUri }: vscode.ExtensionContext,
  log: OpenLog,
): vscode.Disposable {
  let found: Conversation[] = [];
  const changed = new vscode.EventEmitter<void>();
  const look = async (): Promise<void> => {
    const latest = await log.worker.call('discover', {
      home: homedir(),
      env: { ...process.env },
      workspaces: workspaceFolders(),
      storage: storageUri && dirname(storageUri.fsPath),
      globalStorage: dirname(globalStorageUri.fsPath),
    });
    if (isDeepStrictEqual(latest, found)) return;
    found = latest;
    await vscode.commands.executeCommand('setContext', 'cacheblame.hasConversations', found.length > 0);
    changed.fire();
  };
  const welcome = vscode.window.createTreeView('cacheblame.welcome', {
    treeDataProvider: { getChildren: () => [], getTreeItem: itemOf },
  });
  const treeDataProvider = { onDidChangeTreeData: changed.event, getChildren: () => found, getTreeItem: itemOf };
  if (welcome.visible) attempt(look());
  const list = vscode.window.createTreeView('cacheblame.conversations', { treeDataProvider });
  // A failure was shown when the view opened, and is not shown again every few seconds.
  const timer = setInterval(() => (welcome.visible || list.visible) && void look().catch(() => undefined), LOOK_MS);
  return vscode.Disposable.from(
    welcome,
    list,
    { dispose: () => clearInterval(timer) },
    welcome.onDidChangeVisibility(({ visible }) => visible && attempt(look())),
    vscode.commands.registerCommand('cacheblame.openConversation', (path: string, title: string) =>
      attempt(show(log, { title, paths: [path] })),
    ),
    vscode.commands.registerCommand('cacheblame.refreshConversations', look),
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

function itemOf({ path, client, title, modified }: Conversation): vscode.TreeItem {
  return {
    label: withoutIcons(title),
    description: `${CLIENTS[client]} · ${new Date(modified).toLocaleString(vscode.env.language, { dateStyle: 'short', timeStyle: 'short' })}`,
    tooltip: path,
    accessibilityInformation: { label: `${title}, ${CLIENTS[client]}` },
    iconPath: new vscode.ThemeIcon('comment-discussion'),
    command: { title: 'Follow', command: 'cacheblame.openConversation', arguments: [path, title] },
  };
}
