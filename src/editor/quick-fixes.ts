import * as vscode from 'vscode';
import { backticks } from '../core/base/format';
import type { Remedies } from '../source/site';
import type { Mark, Place } from '../worker/protocol';
import type { Code } from './code';
import { diagnosticOf, locationOf, marksAt } from './diagnostics';
import type { Documents } from './documents';
import { FixPanel, type Offer } from './fix-panel';
import { attempt, pick } from './notify';

const NO_LINE =
  'Its line was not found here. With the agent’s folder open, Cacheblame looks for it and offers the edit.';
const POINT = 'Move into a reminder, at a request that I point at';

/** The light bulb. Its actions run commands, so that every edit is previewed first. */
export function registerQuickFixes(code: Code, documents: Documents, extensionUri: vscode.Uri): vscode.Disposable {
  const provideCodeActions = async (
    document: vscode.TextDocument,
    range: vscode.Range,
  ): Promise<vscode.CodeAction[]> => {
    if (!marksAt(code, document, range).length) return [];
    await code.settle();
    return (await Promise.all(marksAt(code, document, range).map((mark) => actionsFor(mark, code)))).flat();
  };
  const panel = new FixPanel(extensionUri, code);
  return vscode.Disposable.from(
    panel,
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.commands.registerCommand('cacheblame.previewFix', (offer: Offer) => panel.show(offer)),
    vscode.commands.registerCommand('cacheblame.pointAtRequest', (mark: Mark) =>
      attempt(pointAtRequest(code, documents, mark)),
    ),
  );
}

export async function showCode(code: Code, finding: string): Promise<void> {
  const mark = await likeliestLine(code, finding);
  if (!mark) throw new Error('The code behind this finding is not in the workspace.');
  await reveal(mark);
}

/** Goes to a finding's line and opens the preview of its fix, after a choice where there are several. */
export async function fixFinding(code: Code, documents: Documents, finding: string): Promise<void> {
  const mark = await likeliestLine(code, finding);
  if (mark) return fixMark(code, documents, mark);
  const found = code.finding(finding);
  if (!found) return;
  const reason = `${found.title}. ${found.cure} ${found.client ? '' : NO_LINE}`;
  await showAdvice(documents, { reason }, `## About this cause\n${await documents.sectionOn(found.cause)}`);
}

export async function fixMark(code: Code, documents: Documents, mark: Mark): Promise<void> {
  await reveal(mark);
  const { fixes, advice, canPoint } = await code.worker.call('remedies', mark.site);
  const choices = [
    ...fixes.map((fix) => ({
      label: fix.title,
      detail: fix.doubt ?? fix.note,
      run: () => preview({ mark, fix }),
    })),
    ...(canPoint ? [{ label: POINT, run: () => pointAtRequest(code, documents, mark) }] : []),
  ];
  if (!choices.length)
    return showAdvice(documents, advice ?? { reason: code.finding(mark.finding)?.cure ?? mark.site.message });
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
  const call: Place = { file: editor.document.uri.fsPath, range: [line, character, line, character] };
  const { fixes, advice } = await code.worker.call('remedies', mark.site, call);
  if (fixes[0]) await preview({ mark, fix: fixes[0], call });
  else if (advice) await showAdvice(documents, advice);
}

async function preview(offer: Offer): Promise<void> {
  await vscode.commands.executeCommand('cacheblame.previewFix', offer);
}

/** `more` is Markdown of our own. */
export async function showAdvice(
  documents: Documents,
  advice: NonNullable<Remedies['advice']>,
  more = '',
): Promise<void> {
  const { reason, code, language } = advice;
  // Only code spans are markup. The rest may quote the user's prompt, and stays text.
  const prose = reason.replace(/(`[^`\n]+`)|[!-/:-@[-`{-~]/g, (mark, span?: string) => span ?? `\\${mark}`);
  const fence = backticks(code ?? '', 3);
  const sample = code ? `${fence}${language ?? ''}\n${code}\n${fence}\n` : '';
  const page = documents.add(
    'How to fix this.md',
    `# How to fix this\n\n${prose.replace(/\s+/g, ' ')}\n\n${sample}${more}`,
  );
  await vscode.commands.executeCommand('markdown.showPreviewToSide', page);
}

async function actionsFor(mark: Mark, code: Code): Promise<vscode.CodeAction[]> {
  const finding = code.finding(mark.finding);
  const { fixes, advice, canPoint } = await code.worker.call('remedies', mark.site);
  const byHand = advice ?? (fixes.length ? undefined : { reason: finding?.cure ?? mark.site.message });
  const saving = finding && code.extras()[finding.id]?.saving;
  const action = (title: string, command: string, ...args: unknown[]): vscode.CodeAction =>
    Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
      diagnostics: [diagnosticOf(mark, code)],
      command: { title, command: `cacheblame.${command}`, arguments: args },
    });
  return [
    ...fixes.map((fix) => ({
      ...action(saving ? `${fix.title} (${saving.replace(/(;|, and would).*/, '')})` : fix.title, 'previewFix', {
        mark,
        fix,
      }),
      isPreferred: !fix.doubt,
    })),
    ...(canPoint ? [action(POINT, 'pointAtRequest', mark)] : []),
    ...(byHand ? [action('Show how to fix this by hand', 'showAdvice', byHand)] : []),
    action('Fix with a coding agent', 'briefAgent', mark.finding, { file: mark.file, line: mark.site.line }),
    ...(finding ? [action(`Show the diff of turn ${finding.worstTurn}`, 'showTurn', finding.worstTurn)] : []),
  ];
}

async function likeliestLine(code: Code, finding: string): Promise<Mark | undefined> {
  await code.settle();
  return code.marks.blamed[finding]?.mark;
}

async function reveal(mark: Mark): Promise<void> {
  const { uri, range } = locationOf(mark);
  await vscode.window.showTextDocument(uri, { selection: range });
}
