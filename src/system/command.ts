// The one way to start and to end a command.
import { spawn, spawnSync, type ChildProcess, type StdioOptions } from 'node:child_process';
import type { Environment } from './environment';
import { exitCodeOfSignal } from './exit-codes';
import { onWindows, type Invocation } from './windows-command';

/** A program with its arguments. */
export type Command = string[];

export interface StartOptions {
  cwd: string;
  env: Environment;
  stdio: StdioOptions;
  /** Keeps it away from the user's terminal, in a process group or a hidden console of its own. */
  isApart?: boolean;
}

const IS_WINDOWS = process.platform === 'win32';

export function shellCommand(line: string): Command {
  return IS_WINDOWS ? ['cmd.exe', '/d', '/s', '/c', line] : ['sh', '-c', line];
}

export function invocationOf([file = '', ...args]: Command, cwd: string, env: Environment): Invocation {
  return IS_WINDOWS ? onWindows(file, args, { cwd, env }) : { file, args };
}

export function startCommand(command: Command, { cwd, env, stdio, isApart = false }: StartOptions): ChildProcess {
  const { file, args, isVerbatim } = invocationOf(command, cwd, env);
  return spawn(file, args, {
    cwd,
    env,
    stdio,
    detached: isApart && !IS_WINDOWS,
    windowsHide: isApart,
    windowsVerbatimArguments: isVerbatim,
  });
}

/** Gives the exit code that a shell would. Rejects if the command cannot start. */
export function exitCodeOf(child: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (code, signal) => resolve(signal ? exitCodeOfSignal(signal) : (code ?? 1)));
  });
}

/** Ends a command with what it has started. Windows finds those only while their parents run. */
export function endCommand(child: ChildProcess, { isApart = false } = {}): void {
  if (child.pid === undefined) return;
  if (IS_WINDOWS) {
    if (child.exitCode === null) endWindowsProcesses([child.pid]);
  } else if (isApart) {
    kill(-child.pid);
  } else {
    child.kill();
  }
}

export function endWindowsProcesses(ids: number[]): void {
  if (ids.length === 0) return;
  const targets = ids.flatMap((id) => ['/pid', String(id)]);
  const { status } = spawnSync('taskkill', [...targets, '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  // A policy may forbid that tool, and a trial would then wait for ever.
  if (status !== 0) ids.forEach(kill);
}

/** A negative id names a process group. */
function kill(id: number): void {
  try {
    process.kill(id, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
