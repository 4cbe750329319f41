import * as vscode from 'vscode';
import type { SourceMark } from '../api/editor/protocol';
import type { Code } from './code';
import { diagnosticOf, locationOf, marksAt } from './diagnostics';

/** The light bulb. Its actions run commands, so that every edit is shown first. */
export function registerQuickFixes(code: Code): vscode.Disposable {
  const provideCodeActions = async (
    document: vscode.TextDocument,
    range: vscode.Range,
  ): Promise<vscode.CodeAction[]> => {
    if (!marksAt(code, document, range).length) return [];
    await code.settle();
    return (await Promise.all(marksAt(code, document, range).map((mark) => actionsFor(mark, code)))).flat();
  };
  return vscode.languages.registerCodeActionsProvider(
    { scheme: 'file' },
    { provideCodeActions },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}

export async function showCode(code: Code, finding: string): Promise<void> {
  await code.settle();
  const mark = code.marks.blamed[finding]?.mark;
  if (!mark) throw new Error('No line in this folder matches the finding. Open your agent’s folder.');
  await reveal(mark);
}

export async function reveal(mark: SourceMark, viewColumn?: vscode.ViewColumn): Promise<void> {
  const { uri, range } = locationOf(mark);
  await vscode.window.showTextDocument(uri, { selection: range, viewColumn });
}

async function actionsFor(mark: SourceMark, code: Code): Promise<vscode.CodeAction[]> {
  const actionOf = (title: string, command: string, ...args: unknown[]): vscode.CodeAction => {
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    action.diagnostics = [diagnosticOf(mark, code)];
    action.command = { title, command: `cacheblame.${command}`, arguments: args };
    return action;
  };
  const finding = code.finding(mark.finding);
  const { fixes, hasAdvice, canPoint } = await code.worker.call('offers', mark.site);
  const actions = fixes.map(({ id, title }) => actionOf(title, 'chooseFix', mark, id));
  if (actions[0]) actions[0].isPreferred = true;
  if (canPoint) actions.push(actionOf('Move into a reminder, at a request that I point at', 'pointAtRequest', mark));
  if (hasAdvice || !fixes.length) actions.push(actionOf('Show how to fix this by hand', 'showRecipe', mark));
  actions.push(actionOf('Fix with a coding agent', 'briefAgent', mark));
  if (finding) actions.push(actionOf(`Show the diff of turn ${finding.worstTurn}`, 'showTurn', finding.worstTurn));
  return actions;
}
