import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { win32 } from 'node:path';
import { isatty } from 'node:tty';
import type { Environment } from './variables';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const;

interface Invocation {
  file: string;
  args: string[];
  verbatim?: boolean;
}

/** Runs a command on our own standard streams, and gives the exit code that a shell would. Rejects if it cannot start. */
export function runCommand(command: string, args: string[], env: Environment): Promise<number> {
  const invocation = invocationOf([command, ...args], process.env);
  const child = spawn(invocation.file, invocation.args, {
    env,
    stdio: 'inherit',
    windowsVerbatimArguments: invocation.verbatim,
  });

  // A terminal sends Ctrl+C to the command itself, and many programs take a second one as an order to quit at once.
  const onTerminal = [0, 1, 2].some(isatty);
  const pass = (signal: NodeJS.Signals): void => {
    if (!onTerminal || (signal !== 'SIGINT' && signal !== 'SIGQUIT')) child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, pass);

  return new Promise<number>((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
  }).finally(() => SIGNALS.forEach((signal) => process.off(signal, pass)));
}

export function invocationOf([command = '', ...args]: string[], env: Environment): Invocation {
  return process.platform === 'win32' ? onWindows(command, args, env) : { file: command, args };
}

/** On Windows, npm, npx and most tools that they install are batch files, which only cmd.exe can run. */
export function onWindows(command: string, args: string[], env: Environment, exists = isFile): Invocation {
  // cmd.exe reads its own line, and would take the backslashes that quote an argument for part of it.
  if (command === 'cmd.exe' && args.at(-2) === '/c') {
    return { file: command, args: [...args.slice(0, -1), `"${args.at(-1)}"`], verbatim: true };
  }
  const folders = /[\\/]/.test(command) ? [''] : ['', ...(env.PATH ?? '').replaceAll('"', '').split(';')];
  const extensions = (env.PATHEXT ?? '.COM;.EXE;.BAT;.CMD').split(';');
  const names = [...(win32.extname(command) ? [command] : []), ...extensions.map((extension) => command + extension)];
  const file = folders.flatMap((folder) => names.map((name) => win32.join(folder, name))).find((path) => exists(path));
  if (!file || !/\.(?:bat|cmd)$/i.test(file)) return { file: file ?? command, args };

  if (args.some((arg) => /[\r\n]/.test(arg)))
    throw new Error('A batch file cannot take an argument with a line break.');
  const line = [file, ...args].map(quoteForBatch).join(' ');
  return { file: env.ComSpec ?? 'cmd.exe', args: ['/d', '/e:on', '/v:off', '/s', '/c', `"${line}"`], verbatim: true };
}

/**
 * A doubled quote keeps cmd.exe inside the quotes, also when the batch file expands the argument again. `%cd:~,%`
 * expands to nothing, and keeps the percent sign before it from starting a variable.
 */
function quoteForBatch(arg: string): string {
  if (/^[\w./:\\-]+$/.test(arg)) return arg;
  return `"${arg.replace(/(\\*)("|$)/g, '$1$1$2$2').replaceAll('%', '%%cd:~,%')}"`;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
