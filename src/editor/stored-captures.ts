import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { deleteCapture, listCaptures, type StoredCapture } from '../capture/store/files';
import { count, plural } from '../core/format';
import { captureFolder, type Capturing } from './capturing';
import { show } from './log-commands';
import { asPlainText, pick } from './notify';
import type { OpenLog } from './open-log';

export async function manageCaptures(
  context: vscode.ExtensionContext,
  log: OpenLog,
  capturing: Capturing,
): Promise<void> {
  const captures = (await listCaptures(captureFolder(context))).map((capture) => ({
    label: capture.name,
    description: `${count(Math.ceil(capture.bytes / 1000))} kB${capture.file === capturing.file ? ' · recording' : ''}`,
    capture,
  }));
  if (!captures.length) return void vscode.window.showInformationMessage('There are no stored captures.');
  const { capture } =
    (await pick(captures, {
      title: 'Captures',
      placeHolder: 'Choose one to open, export or delete',
    })) ?? {};
  if (!capture) return;
  const actions = ['Open', 'Export', 'Delete'].map((label) => ({ label }));
  const action = (await pick(actions, { title: capture.name }))?.label;
  if (action === 'Open') await show(log, { title: capture.name, paths: [capture.file] });
  if (action === 'Export') await exportLog(log, [capture.file]);
  if (action === 'Delete') await remove(capture, log, capturing);
}

export async function exportLog(log: OpenLog, paths?: string[]): Promise<void> {
  if (!paths && !log.source) throw new Error('Open a log or a capture first.');
  const defaultUri = vscode.Uri.file(join(homedir(), 'exchanges.jsonl'));
  const target = await vscode.window.showSaveDialog({ title: 'Export as an exchange log', defaultUri });
  if (!target) return;
  const exported = await log.worker.call('exportLog', target.fsPath, paths);
  void vscode.window.showInformationMessage(
    asPlainText(`Exported ${plural(exported, 'exchange')} to ${target.fsPath}.`),
  );
}

async function remove(capture: StoredCapture, log: OpenLog, capturing: Capturing): Promise<void> {
  const detail =
    capture.file === capturing.file ? 'It is being recorded, so the capture stops too.' : 'This cannot be undone.';
  if (!(await vscode.window.showWarningMessage(`Delete ${capture.name}?`, { modal: true, detail }, 'Delete'))) return;
  if (capture.file === capturing.file) await capturing.stop();
  if (log.source?.paths.includes(capture.file)) log.close();
  await deleteCapture(capture);
}
