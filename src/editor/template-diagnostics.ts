// Checks each open chat template, and offers a cure: its switch (a template variable that keeps the cache), or an edit.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { TemplateCheck, TemplateEdit, TemplateFinding } from '../template/results';
import { commandUri } from './diagnostics';
import { inBackground } from './notify';
import type { OpenLog } from './open-log';

const DEBOUNCE_MS = 400;
const JINJA_FILE = /\.(jinja2?|j2)$/i;
const JSON_FILE = /^(tokenizer_config|chat_template)\.json$/i;
/** A web page's template may loop over `messages` too, but has none of these. */
const CHAT_TEMPLATE_SIGNS = /\b(add_generation_prompt|[be]os_token)\b|<\|\w+\|>|\[INST\]/;

interface Checked {
  version: number;
  checks: TemplateCheck[];
}

export function registerTemplateDiagnostics(log: OpenLog): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('cacheblame-template');
  const checked = new WeakMap<vscode.TextDocument, Checked>();
  const waiting = new Set<vscode.TextDocument>();
  let timer: NodeJS.Timeout | undefined;
  let queue = Promise.resolve();

  async function check(document: vscode.TextDocument): Promise<void> {
    const { uri, version } = document;
    const isOn = vscode.workspace.getConfiguration('cacheblame').get('lint', true);
    if (!isOn || document.isClosed || !isChatTemplate(document)) return collection.delete(uri);
    let diagnostics: vscode.Diagnostic[];
    try {
      const checks = await log.worker.call('checkTemplate', basename(uri.path), document.getText());
      checked.set(document, { version, checks });
      diagnostics = checks.flatMap(({ findings }) => findings).map((finding) => diagnosticOf(finding, document));
    } catch (error) {
      diagnostics = [uncheckedDiagnostic(error as Error)];
    }
    if (!document.isClosed && document.version === version) collection.set(uri, diagnostics);
  }

  // One check at a time, so that typing in a template that hangs starts no crowd of threads.
  async function checkWaiting(): Promise<void> {
    for (const document of waiting) {
      waiting.delete(document);
      await check(document);
    }
  }

  function schedule(document: vscode.TextDocument): void {
    const name = basename(document.uri.path);
    if (document.uri.scheme === 'git' || !(JINJA_FILE.test(name) || JSON_FILE.test(name))) return;
    waiting.add(document);
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(checkWaiting);
    }, DEBOUNCE_MS);
  }

  function provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const known = checked.get(document);
    if (known?.version !== document.version) return [];
    return known.checks.flatMap((one) => actionsAt(range, one, document));
  }

  const scheduleAll = (): void => vscode.workspace.textDocuments.forEach(schedule);
  scheduleAll();
  return vscode.Disposable.from(
    collection,
    { dispose: () => clearTimeout(timer) },
    vscode.workspace.onDidOpenTextDocument(schedule),
    vscode.workspace.onDidCloseTextDocument(schedule),
    vscode.workspace.onDidChangeTextDocument(({ document }) => schedule(document)),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('cacheblame.lint') && scheduleAll(),
    ),
    vscode.languages.registerCodeActionsProvider(
      { pattern: '**/*.{jinja,jinja2,j2,json}' },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.commands.registerCommand('cacheblame.copySwitch', (text: string) => vscode.env.clipboard.writeText(text)),
    vscode.commands.registerCommand(
      'cacheblame.editTemplate',
      (document: vscode.TextDocument, version: number, edit: TemplateEdit) =>
        inBackground(offerEdit(document, version, edit)),
    ),
  );
}

function isChatTemplate(document: vscode.TextDocument): boolean {
  const text = document.getText();
  if (JSON_FILE.test(basename(document.uri.path))) return /"chat_template"\s*:\s*["[]/.test(text);
  return /\bmessages\b/.test(text) && CHAT_TEMPLATE_SIGNS.test(text);
}

function rangeIn(document: vscode.TextDocument, [start, end]: TemplateFinding['range']): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

function diagnosticOf(
  { range, message, cure, severity, cause }: TemplateFinding,
  document: vscode.TextDocument,
): vscode.Diagnostic {
  const level = severity === 'warning' ? vscode.DiagnosticSeverity.Warning : vscode.DiagnosticSeverity.Information;
  const diagnostic = new vscode.Diagnostic(rangeIn(document, range), `${message} ${cure}`, level);
  diagnostic.source = 'Cacheblame';
  diagnostic.code = { value: cause, target: commandUri('showCause', cause) };
  return diagnostic;
}

function uncheckedDiagnostic({ message }: Error): vscode.Diagnostic {
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(0, 0, 0, 1),
    message,
    vscode.DiagnosticSeverity.Information,
  );
  diagnostic.source = 'Cacheblame';
  return diagnostic;
}

function actionsAt(
  range: vscode.Range,
  { findings, edit }: TemplateCheck,
  document: vscode.TextDocument,
): vscode.CodeAction[] {
  const actions: vscode.CodeAction[] = [];
  for (const finding of findings) {
    if (!rangeIn(document, finding.range).intersection(range)) continue;
    const add = (title: string, command: string, ...args: unknown[]): void => {
      const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
      action.diagnostics = [diagnosticOf(finding, document)];
      action.command = { title, command: `cacheblame.${command}`, arguments: args };
      actions.push(action);
    };
    if (finding.switch) {
      add('Copy the template’s switch', 'copySwitch', `"chat_template_kwargs": ${JSON.stringify(finding.switch)}`);
    }
    if (finding.isCuredByEdit) {
      add(
        'Edit the template to keep the cache (can change answers)…',
        'editTemplate',
        document,
        document.version,
        edit,
      );
    }
  }
  return actions;
}

async function offerEdit(document: vscode.TextDocument, version: number, edit: TemplateEdit): Promise<void> {
  const changes = edit.changes.map(({ line, before, after }) => `Line ${line}:\n− ${before}\n+ ${after}`);
  const detail = [edit.warning, ...changes, 'With this edit, sample conversations keep their start.'].join('\n\n');
  const copy = 'Open an Edited Copy';
  const apply = 'Edit This File';
  const buttons = vscode.workspace.fs.isWritableFileSystem(document.uri.scheme) ? [copy, apply] : [copy];
  const answer = await vscode.window.showWarningMessage('Edit the chat template?', { modal: true, detail }, ...buttons);
  if (answer === copy) {
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content: edit.template }));
  } else if (answer === apply) {
    if (document.version !== version) throw new Error('The template has changed since it was checked.');
    const change = new vscode.WorkspaceEdit();
    for (const { range, text } of edit.changes) change.replace(document.uri, rangeIn(document, range), text);
    await vscode.workspace.applyEdit(change);
  }
}
