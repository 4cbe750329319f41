import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import type { Services } from './services';
import type { Subject } from './subject';
import { askForInput, inputsFor } from './trial-inputs';

const INSTALL = 'cacheblame.install';

/** Writes a fixture that replays the capture and a workflow that runs it, and opens both for review. */
export async function addRegressionTest({ context, log, code, worker }: Services, subject: Subject): Promise<void> {
  const { finding, logs, options, hasSource } = subject;
  if (!finding || !hasSource) throw new Error('A regression test needs a capture, and the folder with its code.');
  const result = code.extras()[finding.id]?.result;
  const proof = result?.state === 'proven' ? result : undefined;

  // The commands that the proof needed do not outlast a reload.
  for (const input of proof?.inputs ?? []) {
    if (inputsFor(subject)[input] !== undefined) continue;
    const isGiven = await askForInput(subject, input);
    if (!isGiven) return;
  }
  const install = await askForInstall(context.workspaceState.get<string>(INSTALL));
  if (!install) return;

  const openCauses = (log.summary?.findings ?? []).filter(({ fixed }) => !fixed).map(({ cause }) => cause);
  const allow = proof?.otherCauses ?? openCauses;
  const { files } = await worker.call('regressionTest', logs, { ...options, ...inputsFor(subject), install, allow });
  await context.workspaceState.update(INSTALL, install);
  for (const { file, after } of files) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, after, { flag: 'wx' });
  }
  for (const { file } of files.toReversed()) {
    await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false, viewColumn: vscode.ViewColumn.One });
  }
  void vscode.window.showInformationMessage(
    'Read the test before you commit it. It holds your questions and the model’s replies.',
  );
}

async function askForInstall(last: string | undefined): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    title: 'From where should the workflow install Cacheblame?',
    prompt: 'Name a .tgz file in the repository, its https URL, or a git URL that ends in a commit or tag.',
    placeHolder: 'tools/cacheblame.tgz',
    value: last,
    ignoreFocusOut: true,
  });
  return answer?.trim();
}
