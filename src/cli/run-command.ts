import { isatty } from 'node:tty';
import { exitCodeOf, startCommand, type Command } from '../system/command';
import type { Environment } from '../system/environment';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const;

/** Runs a command on our own standard streams, and gives its exit code. A signal ends the command, and not us. */
export function runCommand(command: Command, env: Environment): Promise<number> {
  const child = startCommand(command, { cwd: process.cwd(), env, stdio: 'inherit' });
  const pass = (signal: NodeJS.Signals): void => {
    if (!reachesCommand(signal)) child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, pass);
  return exitCodeOf(child).finally(() => SIGNALS.forEach((signal) => process.off(signal, pass)));
}

/**
 * A terminal sends Ctrl+C to the command itself, and many programs take a second one as an order to quit at once.
 * On Windows, every signal comes from the console.
 */
function reachesCommand(signal: NodeJS.Signals): boolean {
  if (process.platform === 'win32') return true;
  return [0, 1, 2].some(isatty) && (signal === 'SIGINT' || signal === 'SIGQUIT');
}
