import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { count, plural } from '../core/base/format';
import { deleteCapture, listCaptures, type StoredCapture } from '../logs/store/files';
import { clearRecording, recordingState } from '../logs/store/recording';
import { captureFolder, type Capturing } from './capturing';
import { show } from './log-commands';
import { asPlainText, pick } from './notify';
import type { OpenLog } from './open-log';

interface Choice extends vscode.QuickPickItem {
  capture: StoredCapture;
}

export async function manageCaptures(
  context: vscode.ExtensionContext,
  log: OpenLog,
  capturing: Capturing,
): Promise<void> {
  const choices = await captureChoices(context, log, capturing);
  if (!choices.length)
    return void vscode.window.showInformationMessage(
      'Nothing has been captured yet. Run your agent in a capture terminal.',
    );
  const chosen = await pick(choices, {
    title: 'Captures',
    placeHolder: 'Choose one to open, export or delete',
    matchOnDetail: true,
  });
  if (!chosen) return;
  const { capture, label: title } = chosen;
  const actions = ['Open', 'Export', 'Delete'].map((label) => ({ label }));
  const action = (await pick(actions, { title }))?.label;
  if (action === 'Open') await show(log, { title, paths: [capture.file] });
  if (action === 'Export') await exportLog(log, [capture.file]);
  if (action === 'Delete') await remove(chosen, log, capturing);
}

/** The stored captures, each named by its first question. With `capturing`, one that is being recorded says so. */
export async function captureChoices(
  context: vscode.ExtensionContext,
  log: OpenLog,
  capturing?: Capturing,
): Promise<Choice[]> {
  const stored = await listCaptures(captureFolder(context));
  return Promise.all(stored.map((capture) => choiceOf(capture, log, capturing)));
}

async function choiceOf(capture: StoredCapture, log: OpenLog, capturing: Capturing | undefined): Promise<Choice> {
  const { question, turns, time } = await log.worker.call('summarise', capture);
  const when = new Date(time).toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'medium' });
  const elsewhere = capturing && (await isRecordedElsewhere(capture, capturing)) && 'recording in another window';
  const state = capture.file === capturing?.file ? 'recording' : elsewhere;
  return {
    label: question ?? 'No turns',
    description: [plural(turns, 'turn'), when, state].filter(Boolean).join(' · '),
    detail: `${capture.project} · ${count(Math.ceil(capture.bytes / 1000))} kB`,
    capture,
  };
}

async function isRecordedElsewhere({ file }: StoredCapture, capturing: Capturing): Promise<boolean> {
  return file !== capturing.file && (await recordingState(file)) === 'recording';
}

export async function exportLog(log: OpenLog, paths?: string[]): Promise<void> {
  if (!paths && !log.source) throw new Error('Open a log or a capture first.');
  const defaultUri = vscode.Uri.file(join(homedir(), 'exchanges.jsonl'));
  const target = await vscode.window.showSaveDialog({ title: 'Export as a log of requests', defaultUri });
  if (!target) return;
  const exported = await log.worker.call('exportLog', target.fsPath, paths);
  void vscode.window.showInformationMessage(
    asPlainText(`Exported ${plural(exported, 'request')} to ${target.fsPath}.`),
  );
}

async function remove({ capture, label }: Choice, log: OpenLog, capturing: Capturing): Promise<void> {
  const refuseIfInUse = async (): Promise<void> => {
    if (!(await isRecordedElsewhere(capture, capturing))) return;
    throw new Error('Another window is recording this capture. Stop it there first.');
  };
  await refuseIfInUse();
  const detail =
    capture.file === capturing.file ? 'It is being recorded, so the capture stops too.' : 'This cannot be undone.';
  if (!(await vscode.window.showWarningMessage(asPlainText(`Delete “${label}”?`), { modal: true, detail }, 'Delete')))
    return;
  await refuseIfInUse();
  if (capture.file === capturing.file) await capturing.stop();
  if (log.source?.paths.includes(capture.file)) log.close();
  await Promise.all([deleteCapture(capture), clearRecording(capture.file)]);
}
