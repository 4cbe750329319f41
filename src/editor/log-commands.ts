import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { plural } from '../core/base/format';
import { fileOf } from '../logs/files/session-path';
import type { LogSource } from '../api/editor/protocol';
import type { OpenLog } from './open-log';

export async function openLog(log: OpenLog, clicked?: vscode.Uri, selected?: vscode.Uri[]): Promise<void> {
  let given = clicked instanceof vscode.Uri ? [clicked] : undefined;
  if (Array.isArray(selected) && selected.length) given = selected;
  // The system dialogs of Windows and Linux show no files once they offer folders.
  const canSelectFolders = process.platform === 'darwin' || vscode.env.remoteName !== undefined;
  const uris =
    given ??
    (await vscode.window.showOpenDialog({
      title: 'Open a log',
      canSelectMany: true,
      canSelectFiles: true,
      canSelectFolders,
    }));
  const paths = uris?.map(({ fsPath }) => fsPath) ?? [];
  if (paths[0]) await show(log, { title: paths.length > 1 ? plural(paths.length, 'log') : basename(paths[0]), paths });
}

export async function followFolder(log: OpenLog): Promise<void> {
  const options = { title: 'Follow a folder of logs', canSelectFiles: false, canSelectFolders: true };
  const [folder] = (await vscode.window.showOpenDialog(options)) ?? [];
  if (folder) await openLog(log, folder);
}

/** Opens a log and brings the sidebar up while it loads. */
export async function show(log: OpenLog, source: LogSource): Promise<void> {
  await Promise.all([log.open(source), revealSidebar()]);
}

async function revealSidebar(): Promise<void> {
  await vscode.commands.executeCommand('workbench.view.extension.cacheblame');
}

/** At start-up: the log that was open last, or else the project's own. */
export async function resume(log: OpenLog): Promise<void> {
  const { remembered } = log;
  const isThere = remembered?.paths.length && remembered.paths.every((path) => existsSync(fileOf(path)));
  const source = isThere ? remembered : projectLogs();
  if (!source || log.source) return;
  // Only a workspace's first start brings the sidebar up unasked.
  await (remembered === undefined ? show(log, source) : log.open(source));
}

export async function followProjectLogs(log: OpenLog): Promise<void> {
  const source = projectLogs();
  if (source) await show(log, source);
  else await vscode.commands.executeCommand('workbench.action.openWorkspaceSettings', 'cacheblame.logs');
}

function projectLogs(): LogSource | undefined {
  const patterns = [...vscode.workspace.getConfiguration('cacheblame').get<string[]>('logs', [])];
  if (!patterns.length) return undefined;
  return {
    title: 'Project logs',
    paths: [],
    globs: { patterns, places: { home: homedir(), workspaces: workspaceFolders() } },
  };
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ uri }) => uri.fsPath);
}
