import { resolve } from 'node:path';
import * as vscode from 'vscode';

/** The file that `cacheblame.template` names. A setting never names an engine: only the user's own choice asks one. */
export function templateFile(): string | null {
  const path = vscode.workspace.getConfiguration('cacheblame').get('template', '');
  return path ? resolve(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '', path) : null;
}

export async function setTemplateFile(file: vscode.Uri | undefined): Promise<void> {
  const [folder] = vscode.workspace.workspaceFolders ?? [];
  const isInFirstFolder = file && folder && vscode.workspace.getWorkspaceFolder(file) === folder;
  const path = isInFirstFolder ? vscode.workspace.asRelativePath(file, false) : file?.fsPath;
  const target = folder ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
  await vscode.workspace.getConfiguration('cacheblame').update('template', path, target);
}
