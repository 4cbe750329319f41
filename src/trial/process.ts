// Runs a command so that it, and all that it starts, can be ended.
import type { ChildProcess } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { endCommand, exitCodeOf, startCommand, type Command } from '../system/command';
import type { Environment } from '../system/environment';
import { SHELL_EXIT_CODES } from '../system/exit-codes';

export interface ProcessOptions {
  cwd: string;
  env: Environment;
  stdin?: number | 'ignore' | 'pipe';
  onOutput?: (text: string) => void;
}

const KEPT_CHARACTERS = 200_000;

export class TrialProcess {
  /** The exit code that a shell would give. */
  readonly exited: Promise<number>;
  private readonly child: ChildProcess;
  private text = '';

  constructor(command: Command, { cwd, env, stdin = 'ignore', onOutput }: ProcessOptions) {
    this.child = startCommand(command, { cwd, env, stdio: [stdin, 'pipe', 'pipe'], isApart: true });
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.setEncoding('utf8').on('data', (chunk: string) => {
        this.keep(chunk);
        onOutput?.(chunk);
      });
    }
    this.exited = exitCodeOf(this.child).catch((error: Error) => {
      this.keep(`${error.message}\n`);
      return SHELL_EXIT_CODES.notFound;
    });
  }

  /** The end of what it wrote. It may echo what was typed, so it is never stored. */
  get output(): string {
    return stripVTControlCharacters(this.text);
  }

  /** Also for a command that has exited, since what it started may live on. */
  async end(): Promise<void> {
    endCommand(this.child, { isApart: true });
    await this.exited;
    // What is left in the pipes arrives on the next turn of the event loop.
    await new Promise(setImmediate);
    this.child.stdout?.destroy();
    this.child.stderr?.destroy();
  }

  private keep(chunk: string): void {
    this.text = (this.text + chunk).slice(-KEPT_CHARACTERS);
  }
}

export interface Finished {
  /** Absent where the time ran out. */
  code: number | undefined;
  output: string;
}

/** Runs a command that needs no input. */
export async function runToEnd(
  command: Command,
  options: ProcessOptions & { limitMs: number; signal: AbortSignal | undefined },
): Promise<Finished> {
  options.signal?.throwIfAborted();
  const running = new TrialProcess(command, options);
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    void running.end();
  }, options.limitMs);
  const stop = (): void => void running.end();
  options.signal?.addEventListener('abort', stop);
  const code = await running.exited;
  clearTimeout(timer);
  options.signal?.removeEventListener('abort', stop);
  await running.end();
  options.signal?.throwIfAborted();
  return { code: isLate ? undefined : code, output: running.output };
}

const PROBLEM = /\b\w*(?:error|exception)\b|\bfail(?:ed|ure)?\b|^\s*not ok\b/i;

export function problemLines(output: string): string[] {
  return output.split(/\r?\n/).filter((line) => PROBLEM.test(line));
}

/** The line of some output that most likely says why it failed. */
export function tellingLine(output: string): string {
  const named = problemLines(output).findLast((line) => /^[\s\w.]*(?:Error|Exception)\b[^:]*: /.test(line));
  return (named ?? problemLines(output)[0] ?? output.trimEnd().split('\n').at(-1) ?? '').trim();
}
