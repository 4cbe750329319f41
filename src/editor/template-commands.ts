import { basename, isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import type { Documents } from './documents';
import { inBackground, pick } from './notify';
import type { OpenLog } from './open-log';
import { setTemplateFile, templateFile } from './template-setting';

interface Choice extends vscode.QuickPickItem {
  use: () => Promise<void>;
}

/** Reads the open log again when the setting changes, or the file that it names. */
export function followTemplateSetting(log: OpenLog): vscode.Disposable {
  const reread = (): void => inBackground(log.source && use(log, templateFile()));
  const isTheFile = ({ uri }: vscode.TextDocument): boolean => {
    const file = templateFile();
    return file !== null && vscode.Uri.file(file).toString() === uri.toString();
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('cacheblame.template') && reread()),
    vscode.workspace.onDidSaveTextDocument((document) => isTheFile(document) && reread()),
  );
}

export async function chooseTemplate(log: OpenLog): Promise<void> {
  const { source } = log;
  const addresses = await log.worker.call('engineAddresses');
  const file = templateFile();
  const choices: Choice[] = [
    {
      label: 'Choose a File…',
      description: file ? `now ${basename(file)}` : undefined,
      detail: 'A .jinja file, tokenizer_config.json or chat_template.json.',
      use: () => chooseFile(log),
    },
    ...addresses.map((address) => ({
      label: `Ask the Engine at ${address}`,
      detail: 'For llama.cpp. It gets this log’s prompts again, with no key, until you close the log.',
      use: async () => {
        if (log.source === source) await use(log, address);
      },
    })),
    { label: 'Use No Template', use: () => useNone(log) },
  ];
  await (await pick(choices, { title: 'The chat template of the self-hosted model' }))?.use();
}

/** `line` is one of the template's file. An engine's template has no file, and opens as a page in memory. */
export async function showTemplate(log: OpenLog, documents: Documents, line = 1): Promise<void> {
  const template = await log.worker.call('templateSource');
  if (!template) throw new Error('No chat template is in use. Run “Cacheblame: Choose Chat Template…”.');
  const { file, text } = template;
  const uri = isAbsolute(file) ? vscode.Uri.file(file) : documents.add('chat_template.jinja', text);
  const document = await vscode.workspace.openTextDocument(uri);
  const { firstNonWhitespaceCharacterIndex: column, lineNumber } = document.lineAt(
    Math.min(line, document.lineCount) - 1,
  );
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(lineNumber, column, lineNumber, column),
  });
}

async function chooseFile(log: OpenLog): Promise<void> {
  const [file] = (await vscode.window.showOpenDialog({ title: 'Choose a chat template' })) ?? [];
  if (!file) return;
  const before = templateFile();
  await setTemplateFile(file);
  // The setting stays as it was if it named this file already, or if the workspace is not trusted.
  if (templateFile() === before) await use(log, file.fsPath);
}

async function useNone(log: OpenLog): Promise<void> {
  if (templateFile()) await setTemplateFile(undefined);
  await use(log, null);
}

async function use(log: OpenLog, choice: string | null): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Rendering the chat template' };
  await vscode.window.withProgress(progress, () => log.worker.call('useTemplate', choice));
}
