import * as vscode from 'vscode';
import type { Remedies } from '../source/site';
import type { Mark, PlacedFix } from '../worker/protocol';
import type { Code } from './code';
import { diagnosticOf, locationOf, marksAt } from './diagnostics';
import type { Documents } from './documents';
import { pick } from './notify';

/** The light bulb. Its actions run commands, so that every edit goes through the refactor preview. */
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
  await reveal(await likeliestLine(code, finding));
}

/** Goes to a finding's line and opens the preview of its fix, after a choice where there are several. */
export async function fixFinding(code: Code, documents: Documents, finding: string): Promise<void> {
  const mark = await likeliestLine(code, finding);
  await reveal(mark);
  const { fixes, advice } = await code.worker.call('remedies', mark.site, code.finding(finding)?.evidence);
  if (!fixes.length) return showAdvice(documents, advice ?? { reason: code.finding(finding)?.cure ?? '' });
  const choices = fixes.map((fix) => ({ label: fix.title, detail: fix.note, fix }));
  const choice = choices.length > 1 ? await pick(choices, { title: 'Choose a fix' }) : choices[0];
  if (choice) await previewFix(documents, choice.fix);
}

export async function previewFix(documents: Documents, { title, note, edits }: PlacedFix): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  for (const { text, ...place } of edits) {
    const { uri, range } = locationOf(place);
    edit.replace(uri, range, text, { label: title, needsConfirmation: false });
  }
  // Only an edit that needs confirmation opens the preview, and it starts unticked. So empty edits to a document that
  // holds the note do that, and the real ones start ticked and cannot be half applied by accident.
  const sentences = note.split(/(?<=\.) (?=[A-Z])/);
  const about = documents.add('About this fix', sentences.join('\n'));
  const metadata = { label: 'About this fix', needsConfirmation: true, iconPath: new vscode.ThemeIcon('info') };
  sentences.forEach((_, line) => edit.insert(about, new vscode.Position(line, 0), '', metadata));
  await vscode.workspace.applyEdit(edit, { isRefactoring: true });
}

export async function showAdvice(
  documents: Documents,
  { reason, code }: NonNullable<Remedies['advice']>,
): Promise<void> {
  const text = [reason, code].filter(Boolean).join('\n\n');
  await vscode.window.showTextDocument(documents.add('How to fix this.txt', `${text}\n`), {
    viewColumn: vscode.ViewColumn.Beside,
    preview: true,
  });
}

async function actionsFor(mark: Mark, code: Code): Promise<vscode.CodeAction[]> {
  const finding = code.finding(mark.finding);
  const { fixes, advice } = await code.worker.call('remedies', mark.site, finding?.evidence);
  const saving = finding && code.extras()[finding.id]?.saving;
  const action = (title: string, command: string, argument: unknown): vscode.CodeAction =>
    Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
      diagnostics: [diagnosticOf(mark, code)],
      command: { title, command: `cacheblame.${command}`, arguments: [argument] },
    });
  return [
    ...fixes.map((fix) => ({
      ...action(saving ? `${fix.title} (${saving.split(';')[0]})` : fix.title, 'previewFix', fix),
      isPreferred: fix.automatic,
    })),
    ...(advice ? [action('Show how to fix this by hand', 'showAdvice', advice)] : []),
    ...(finding ? [action(`Show the diff of turn ${finding.lastTurn}`, 'showTurn', finding.lastTurn)] : []),
  ];
}

async function likeliestLine(code: Code, finding: string): Promise<Mark> {
  await code.settle();
  const mark = code.marks.blamed[finding]?.mark;
  if (!mark) throw new Error('The code behind this finding is not in the workspace.');
  return mark;
}

async function reveal(mark: Mark): Promise<void> {
  const { uri, range } = locationOf(mark);
  await vscode.window.showTextDocument(uri, { selection: range });
}
