import * as vscode from 'vscode';
import type { Services } from './services';

/** Offers `cacheblame mcp` to the editor's own agent: one server for each folder, which also reads the open log. */
export function registerMcpServer({ context, log }: Services): vscode.Disposable {
  // Some editors that are built on VS Code lack this part of its API.
  const { lm } = vscode as { lm?: Partial<typeof vscode.lm> };
  if (!lm?.registerMcpServerDefinitionProvider) return vscode.Disposable.from();
  const changed = new vscode.EventEmitter<void>();
  let { source } = log;
  const serverFor = ({ name, uri }: vscode.WorkspaceFolder): vscode.McpStdioServerDefinition => {
    const logs = log.source ? ['--logs', ...log.source.paths] : [];
    const args = [context.asAbsolutePath('dist/cli.js'), 'mcp', '--source', uri.fsPath, ...logs];
    return new vscode.McpStdioServerDefinition(`Cacheblame (${name})`, process.execPath, args, {
      ELECTRON_RUN_AS_NODE: '1',
    });
  };
  return vscode.Disposable.from(
    changed,
    log.onChange(() => {
      if (log.source !== source) changed.fire();
      ({ source } = log);
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    lm.registerMcpServerDefinitionProvider('cacheblame', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => vscode.workspace.workspaceFolders?.map(serverFor),
    }),
  );
}
