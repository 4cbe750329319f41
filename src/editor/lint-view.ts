import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { SourceMark } from '../api/editor/protocol';
import type { Code } from './code';
import { locationOf } from './diagnostics';
import { withoutIcons } from './notify';

/** With no log open, the sidebar lists what lint has found. A hint is too slight for it, as it is for Problems. */
export function registerLintView(code: Code): vscode.Disposable {
  let marks: SourceMark[] = [];
  const changed = new vscode.EventEmitter<void>();
  const treeDataProvider = { onDidChangeTreeData: changed.event, getChildren: () => marks, getTreeItem: itemOf };
  return vscode.Disposable.from(
    vscode.window.createTreeView('cacheblame.lint', { treeDataProvider }),
    code.onChange(() => {
      const next = code.marks.marks.filter(({ site, finding }) => site.severity !== 'hint' && finding === undefined);
      if (JSON.stringify(next) === JSON.stringify(marks)) return;
      marks = next;
      void vscode.commands.executeCommand('setContext', 'cacheblame.hasLint', marks.length > 0);
      changed.fire();
    }),
  );
}

function itemOf(mark: SourceMark): vscode.TreeItem {
  const { file, line, message, severity } = mark.site;
  const { uri, range } = locationOf(mark);
  return {
    label: withoutIcons(`${basename(file)}:${line}`),
    description: message,
    tooltip: `${message}\n${vscode.workspace.asRelativePath(file)}:${line}`,
    iconPath: new vscode.ThemeIcon(severity === 'warning' ? 'warning' : 'info'),
    command: { title: 'Go to the line', command: 'vscode.open', arguments: [uri, { selection: range }] },
  };
}
