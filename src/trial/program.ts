// What a log says of the program that wrote it.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { EMPTY_RECORDING, readRecording, type Recording } from '../capture/input/recording';
import type { Launch } from '../core/model/exchange';
import type { Turn } from '../core/turns/turn';
import { shellCommand, type Command } from '../system/command';
import { variableIn } from '../system/environment';
import { isInside, realLocalPath, realPath, spellingIn } from '../system/paths';
import { CannotTry } from './cannot-try';
import type { TrialOptions } from './options';
import { isAnswered, repliesOf, type Replies } from './replies';
import type { Period } from './scratch/leftovers';

/** One start of a program, and all that it takes to repeat it. */
export interface Program {
  command: Command;
  /** The folder to copy. */
  folder: string;
  /** Where that folder lay when it was captured. The command and the turns name it so. */
  capturedFolder: string;
  /** The paths by which the user or the command reach that folder through a link. */
  otherSpellings: string[];
  /** Where the command runs, as a path from the folder. */
  cwd: string;
  /** Epoch milliseconds. */
  launchTime: number;
  /** The user's files that took part in sending a request. */
  codeFiles: string[];
  recording: Recording;
  replies: Replies;
  capturedRun: Period | undefined;
}

export interface CapturedProgram extends Program {
  turns: Turn[];
}

/** A program may save its state just after its last turn was written. */
const SAVING_MS = 1000;
const REDACTED = '[redacted]';

/** The run that sent one turn of a log. `source` is the folder with its code. */
export async function programOf(
  all: Turn[],
  turn: Turn,
  source: string,
  options: TrialOptions,
): Promise<CapturedProgram> {
  const { launch, source: log } = turn.call.exchange;
  const turns = all.filter(({ call }) => call.exchange.launch?.time === launch?.time);
  if (!turns.some(isAnswered)) {
    throw new CannotTry('The log holds no replies to replay. Capture the agent with cacheblame run.');
  }
  const recording = launch ? await readRecording(log.file, launch.time) : EMPTY_RECORDING;
  const isDrivenOtherwise = options.driver !== undefined || options.interactive !== undefined;
  if (recording.isCut && !isDrivenOtherwise) {
    throw new CannotTry('The capture lacks part of the program’s input.', 'cannot-drive');
  }
  const launchTime = launch?.time ?? turns[0]?.call.exchange.time ?? Date.now();
  const frames = turns.flatMap(({ call: { exchange } }) => exchange.stack ?? exchange.sentFrom ?? []);
  const command = commandOf(launch, options);
  const folders = foldersOf(launch, realPath(source));
  const namedPaths = [resolve(source), variableIn(process.env, 'PWD') ?? '', ...command];
  return {
    command,
    ...folders,
    otherSpellings: namedPaths.map((path) => spellingIn(path, folders.folder)).filter((path) => path !== undefined),
    launchTime,
    turns,
    codeFiles: [...new Set(frames.map(({ file }) => file))],
    replies: repliesOf(turns, launchTime),
    recording: isDrivenOtherwise ? { ...EMPTY_RECORDING, services: recording.services } : recording,
    capturedRun: launch && { start: launch.time, end: endOf(turns, all, log.file) + SAVING_MS },
  };
}

function commandOf(launch: Launch | undefined, options: TrialOptions): Command {
  const given = options.driver ?? options.command;
  if (given !== undefined) return shellCommand(given);
  if (!launch) throw new CannotTry(`The log does not say how its program was started.`, 'no-command');
  if (launch.command.some((word) => word.includes(REDACTED))) {
    throw new CannotTry(`The captured command held a secret, which was not kept.`, 'no-command');
  }
  return launch.command;
}

function foldersOf(launch: Launch | undefined, source: string): Pick<Program, 'folder' | 'capturedFolder' | 'cwd'> {
  const started = launch?.cwd ?? source;
  const spelled = spellingIn(started, source);
  if (spelled !== undefined) return { folder: source, capturedFolder: spelled, cwd: relative(spelled, started) };
  const real = realLocalPath(started);
  if (!isInside(source, real)) return { folder: source, capturedFolder: started, cwd: '' };
  // A command that was typed in the home folder needs the project, and not all that lies beside it.
  const folder = isInside(realPath(homedir()), real) ? source : real;
  return { folder, capturedFolder: join(started, relative(real, folder)), cwd: relative(folder, real) };
}

function endOf(turns: Turn[], all: Turn[], log: string): number {
  const last = turns.at(-1);
  if (last === all.at(-1)) return statSync(log).mtimeMs;
  const { time = 0, durationMs = 0 } = last?.call.exchange ?? {};
  return time + durationMs;
}
