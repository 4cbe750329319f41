import * as vscode from 'vscode';
import type { Remedies } from '../source/site';
import type { Mark, PlacedFix } from '../worker/protocol';
import type { Code } from './code';
import { diagnosticOf, locationOf, marksAt } from './diagnostics';
import type { Documents } from './documents';
import { attempt, pick } from './notify';

const POINT = 'Move into a reminder, at a request that I point at';

/** The light bulb. Its actions run commands, so that every edit goes through the refactor preview. */
export function registerQuickFixes(code: Code, documents: Documents): vscode.Disposable {
  const provideCodeActions = async (
    document: vscode.TextDocument,
    range: vscode.Range,
  ): Promise<vscode.CodeAction[]> => {
    if (!marksAt(code, document, range).length) return [];
    await code.settle();
    return (await Promise.all(marksAt(code, document, range).map((mark) => actionsFor(mark, code)))).flat();
  };
  return vscode.Disposable.from(
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.commands.registerCommand('cacheblame.previewFix', (mark: Mark, fix: PlacedFix) =>
      attempt(previewFix(code, documents, mark, fix)),
    ),
    vscode.commands.registerCommand('cacheblame.pointAtRequest', (mark: Mark) =>
      attempt(pointAtRequest(code, documents, mark)),
    ),
  );
}

export async function showCode(code: Code, finding: string): Promise<void> {
  await reveal(await likeliestLine(code, finding));
}

/** Goes to a finding's line and opens the preview of its fix, after a choice where there are several. */
export async function fixFinding(code: Code, documents: Documents, finding: string): Promise<void> {
  const mark = await likeliestLine(code, finding);
  await reveal(mark);
  const { fixes, advice, canPoint } = await code.worker.call('remedies', mark.site);
  const choices = [
    ...fixes.map((fix) => ({
      label: fix.title,
      detail: fix.doubt ?? fix.note,
      run: () => previewFix(code, documents, mark, fix),
    })),
    ...(canPoint ? [{ label: POINT, run: () => pointAtRequest(code, documents, mark) }] : []),
  ];
  if (!choices.length) return showAdvice(documents, advice ?? { reason: code.finding(finding)?.cure ?? '' });
  const choice = choices.length > 1 ? await pick(choices, { title: 'Choose a fix' }) : choices[0];
  await choice?.run();
}

async function pointAtRequest(code: Code, documents: Documents, mark: Mark): Promise<void> {
  const message = 'Put the cursor in the call that sends this prompt to the model.';
  if (!(await vscode.window.showInformationMessage(message, 'Use This Call'))) return;
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error('No file is open.');
  const { line, character } = editor.selection.active;
  await code.settle();
  const { fixes, advice } = await code.worker.call('remedies', mark.site, {
    file: editor.document.uri.fsPath,
    range: [line, character, line, character],
  });
  if (fixes[0]) await previewFix(code, documents, mark, fixes[0]);
  else if (advice) await showAdvice(documents, advice);
}

async function previewFix(code: Code, documents: Documents, { finding }: Mark, fix: PlacedFix): Promise<void> {
  const { title, note, doubt, edits } = fix;
  const edit = new vscode.WorkspaceEdit();
  const ticked = { label: title, needsConfirmation: false };
  for (const { text, creates, ...place } of edits) {
    const { uri, range } = locationOf(place);
    if (creates) edit.createFile(uri, undefined, ticked);
    edit.replace(uri, range, text, ticked);
  }
  const saving = await code.savingOf(finding, fix);
  const sentences = [
    ...(doubt && !doubt.includes(note) ? [doubt] : []),
    ...note.split(/(?<=\.) (?=[A-Z])/),
    ...(saving ? [`It ${saving}.`] : []),
  ];
  // Only an edit that needs confirmation opens the preview, and it starts unticked. So empty edits to a document that
  // holds the note do that, and the real ones start ticked and cannot be half applied by accident.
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
  const { fixes, advice, canPoint } = await code.worker.call('remedies', mark.site);
  const saving = finding && code.extras()[finding.id]?.saving;
  const action = (title: string, command: string, ...args: unknown[]): vscode.CodeAction =>
    Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
      diagnostics: [diagnosticOf(mark, code)],
      command: { title, command: `cacheblame.${command}`, arguments: args },
    });
  return [
    ...fixes.map((fix) => ({
      ...action(
        saving ? `${fix.title} (${saving.replace(/(;|, and would).*/, '')})` : fix.title,
        'previewFix',
        mark,
        fix,
      ),
      isPreferred: !fix.doubt,
    })),
    ...(canPoint ? [action(POINT, 'pointAtRequest', mark)] : []),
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
