import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { startCapture } from '../capture/capture';
import { hookVariables } from '../capture/hooks/environment';
import { offlineVariables } from '../capture/offline/environment';
import { startOfflineProvider } from '../capture/offline/provider';
import { newCapturePath } from '../logs/store/files';
import { markRecording } from '../logs/store/recording';
import { captureFolder } from './capturing';
import { show } from './log-commands';
import { pick } from './notify';
import type { OpenLog } from './open-log';
import { saveEdits } from './unsaved';

const TITLE = 'Example agent';
const CAPTURE = 'cacheblame.exampleCapture';
const LONGEST_RUN_MS = 120_000;

/** The runner supplies the SDK, so the copy has no types to be checked against. */
const UNCHECKED = '{ "compilerOptions": { "noCheck": true, "noEmit": true, "allowImportingTsExtensions": true } }\n';

/** Runs a fresh copy of the TypeScript example against the offline provider. It asks before it drops edits. */
export async function tryExample(context: vscode.ExtensionContext, log: OpenLog): Promise<void> {
  const original = context.asAbsolutePath('examples/typescript');
  const folder = copyFolder(context);
  await saveEdits(folder);
  if (await isEdited(folder, original)) {
    const choices = [
      { label: 'Run my edited copy', isFresh: false },
      { label: 'Start afresh', description: 'drops the edits', isFresh: true },
    ];
    const choice = await pick(choices, { title: 'You have edited the example' });
    if (!choice?.isFresh) return choice && rerunExample(context, log);
  }
  await rm(folder, { recursive: true, force: true });
  await cp(original, folder, { recursive: true });
  await writeFile(join(folder, 'tsconfig.json'), UNCHECKED);
  await run(context, log, folder, newCapturePath(captureFolder(context), 'example'));
}

/** Runs the copy again, with whatever the user has changed in it, into the same capture. */
export async function rerunExample(context: vscode.ExtensionContext, log: OpenLog): Promise<void> {
  const folder = copyFolder(context);
  if (!existsSync(folder)) return tryExample(context, log);
  await saveEdits(folder);
  const last = context.workspaceState.get<string>(CAPTURE);
  await run(context, log, folder, last && existsSync(last) ? last : newCapturePath(captureFolder(context), 'example'));
}

function copyFolder({ globalStorageUri }: vscode.ExtensionContext): string {
  return join(globalStorageUri.fsPath, 'example');
}

async function isEdited(folder: string, original: string): Promise<boolean> {
  const names = existsSync(folder) ? await readdir(folder) : [];
  for (const name of names.filter((one) => one !== 'tsconfig.json')) {
    const [now, then] = await Promise.all(
      [folder, original].map((root) => readFile(join(root, name), 'utf8').catch(() => null)),
    );
    if (then === null || now !== then) return true;
  }
  return false;
}

async function run(context: vscode.ExtensionContext, log: OpenLog, folder: string, file: string): Promise<void> {
  await context.workspaceState.update(CAPTURE, file);
  const provider = await startOfflineProvider();
  const capture = await startCapture({
    script: context.asAbsolutePath('dist/capture-thread.js'),
    file,
    env: {},
    onNotice: () => undefined,
  });
  const recording = await markRecording(file);
  try {
    if (log.source?.paths[0] !== file) await show(log, { title: TITLE, paths: [file], roots: [folder] });
    // The run is a new conversation, which a chosen one would hide.
    await log.choose(null);
    const env = {
      ...hookVariables(context.asAbsolutePath('dist/hooks'), capture.channel, {}),
      ...(await offlineVariables(capture, provider, {}, [])),
      ELECTRON_RUN_AS_NODE: '1',
    };
    const args = [context.asAbsolutePath('dist/run-typescript.js'), 'agent.ts'];
    await runAgent(args, folder, env);
  } finally {
    await capture.stop();
    await recording.end();
    provider.stop();
  }
}

let output: vscode.OutputChannel | undefined;

/** A task needs an open folder and a terminal needs trust, so the example writes to an output channel. */
async function runAgent(args: string[], cwd: string, env: Record<string, string>): Promise<void> {
  output ??= vscode.window.createOutputChannel(TITLE);
  const channel = output;
  channel.clear();
  channel.show(true);
  const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: LONGEST_RUN_MS });
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => channel.append(text));
  await once(child, 'close');
  if (child.exitCode !== 0) throw new Error('The example stopped with an error. The Output panel says where.');
}
