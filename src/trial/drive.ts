// Drives a program again as it was driven in a capture. The hooks' part is in src/capture/hooks.
import { closeSync, fstatSync, openSync, writeFileSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { createChannel } from '../capture/hooks/channel';
import { fileIdentity, STDIN_VARIABLE, TRIAL_VARIABLE, type TrialSettings } from '../capture/hooks/trial-protocol';
import { partsOf, type Input, type Recording } from '../capture/input/recording';
import { OWNER_ONLY } from '../logs/store/files';
import type { Environment } from '../system/environment';
import { Playback } from './drive/playback';
import { DrivenProgram } from './drive/program';
import { Timeline, type RecordedCall } from './drive/timeline';
import { DriveFailure } from './drive/values';

export interface DriverOptions {
  recording: Recording;
  launchTime: number;
  /** The launch's calls that the replay can answer. */
  calls: RecordedCall[];
  /** A private folder, which the caller removes. */
  folder: string;
  /** The user's answers to `recording.asks`. A variable that is not here is looked for in `env`. */
  values?: Environment;
  env: Environment;
}

export interface Driver {
  /** For the program's environment, beside the hooks' variables. */
  variables: Record<string, string>;
  /** The descriptor to give the program as its standard input. With any other, the hooks leave that input alone. */
  stdin: number;
  /** For `startCapture`, so that the proxy stamps calls with the trial's clock. */
  clockFile: string;
  /** To be called as each model call is answered. */
  onCall(): void;
  now(): number;
  /**
   * Resolves when the program has had all its input and does not end by itself, or else with what went wrong.
   * If the program ends first, call `stop`, and this tells whether input was left over.
   */
  finished: Promise<string | undefined>;
  stop(): Promise<void>;
}

const CTRL_C = '\x03';

export async function startDriver(options: DriverOptions): Promise<Driver> {
  const { recording, launchTime, calls, values = {}, env } = options;
  const folder = await mkdtemp(join(options.folder, 'drive-'));
  const inputs = withoutInterrupts(recording.inputs);
  const timeline = new Timeline(inputs, calls, launchTime, join(folder, 'clock'));

  const whole = recording.isTerminal ? undefined : wholeInput(inputs, timeline);
  if (whole !== undefined && inputs.at(-1)?.kind === 'end') inputs.forEach((input) => timeline.onInput(input));
  writeFileSync(join(folder, 'stdin'), whole ?? '', { mode: OWNER_ONLY });
  const stdin = openSync(join(folder, 'stdin'), 'r');

  const channel = await createChannel();
  const program = new DrivenProgram();
  await program.listen(channel.socket);
  const piped = whole === undefined ? 'pipe' : 'file';
  const settings: TrialSettings = {
    clock: timeline.clock.file,
    socket: channel.socket,
    stdin: recording.isTerminal ? 'terminal' : piped,
    movedPorts: folder,
    ports: [...new Set(inputs.filter((input) => input.kind === 'request').map(({ port }) => port))],
  };

  const stopping = new AbortController();
  const { signal } = stopping;
  function explain(error: unknown): string | undefined {
    if (!signal.aborted) return error instanceof DriveFailure ? error.message : `The driver failed: ${String(error)}`;
    const isLeftOver = inputs.slice(timeline.given).some(({ kind }) => kind !== 'end');
    return isLeftOver ? `The program ended before input ${timeline.given + 1} of ${inputs.length}.` : undefined;
  }
  return {
    variables: {
      [TRIAL_VARIABLE]: JSON.stringify(settings),
      [STDIN_VARIABLE]: fileIdentity(fstatSync(stdin, { bigint: true })),
    },
    stdin,
    clockFile: timeline.clock.file,
    onCall() {
      if (!signal.aborted) timeline.onCall();
    },
    now: () => timeline.clock.now(),
    finished: new Playback({ inputs, timeline, program, values, env, signal }).run().then(() => undefined, explain),
    async stop() {
      if (signal.aborted) return;
      stopping.abort();
      program.close();
      closeSync(stdin);
      await channel.dispose();
    },
  };
}

/** Ctrl+C at the end would only make the program exit with an error. */
function withoutInterrupts(inputs: Input[]): Input[] {
  return inputs.slice(0, inputs.findLastIndex((input) => input.kind !== 'typed' || input.key !== CTRL_C) + 1);
}

/**
 * The text of a standard input that was read to its end before the first call, or not at all. A program can read that
 * from a file in any way it likes. A value that was asked for must not be written to one.
 */
function wholeInput(inputs: Input[], timeline: Timeline): string | undefined {
  if (inputs.every(({ kind }) => kind === 'request')) return '';
  const last = inputs.at(-1);
  const isPiped = inputs.every(({ kind }) => kind !== 'request');
  if (!isPiped || last?.kind !== 'end' || timeline.callsBefore(last) > 0) return undefined;
  const parts = inputs.flatMap(partsOf);
  return parts.every((part) => typeof part === 'string') ? parts.join('') : undefined;
}
