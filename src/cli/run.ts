import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import type { Notice } from '../capture/capture';
import { NO_REQUEST_CAUSES } from '../capture/clients';
import type { Consent } from '../capture/upstreams';
import { withoutCapture, type Environment, type Upstreams } from '../capture/variables';
import { printable } from './terminal';

interface RunOptions {
  out?: string;
  offline?: boolean;
}

export function registerRun(program: Command): void {
  program
    .command('run')
    .description('run a command behind the capture proxy, and exit with its code')
    .usage('[--out FILE] [--offline] -- COMMAND...')
    .argument('<command...>', 'the command and its arguments')
    .option('--out <file>', 'the capture to write or add to (default: a new file outside the project)')
    .option('--offline', 'answer with scripted replies instead of calling a provider; needs no key')
    .action(async (command: string[], options: RunOptions) => {
      process.exitCode = await run(command, options);
    });
}

async function run([command = '', ...args]: string[], options: RunOptions): Promise<number> {
  const { startCapture } = await import('../capture/capture');
  const { startOfflineProvider } = await import('../capture/offline/provider');
  const { discardIfEmpty, newCapturePath } = await import('../capture/store/files');

  const env = withoutCapture(process.env);
  const planned = options.offline ? {} : await chooseUpstreams(env, args);
  const file = resolve(options.out ?? newCapturePath(storageFolder(), basename(process.cwd())));
  // Claude Code draws on the whole screen, so its note waits for the end.
  const closingNotes: string[] = [];
  const onNotice = ({ kind, message }: Notice): unknown =>
    kind === 'claude-code' ? closingNotes.push(message) : say(message);

  const script = fileURLToPath(new URL('proxy.js', import.meta.url));
  const capture = await startCapture({ script, file, env, onNotice });
  const offline = options.offline ? await startOfflineProvider() : undefined;
  const variables = await capture.environment(offline?.upstreams ?? planned);
  say(`${capture.appending ? 'Adding to' : 'Capturing to'} ${file}`);

  const code = await execute(command, args, { ...env, ...offline?.keys, ...variables });
  const turns = await capture.stop();
  offline?.stop();
  if (!options.out) await discardIfEmpty(file);

  closingNotes.forEach(say);
  if (turns > 0) say(`Captured ${turns} ${turns === 1 ? 'turn' : 'turns'}. Next: cacheblame report "${file}"`);
  else if (code !== 0) say('No turn was captured.');
  else ['No turn was captured. The usual causes:', ...NO_REQUEST_CAUSES.map((cause) => `- ${cause}`)].forEach(say);
  return code;
}

async function execute(command: string, args: string[], env: Environment): Promise<number> {
  const { runCommand } = await import('../capture/command');
  try {
    return await runCommand(command, args, env);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    say(code === 'ENOENT' ? `Command not found: ${command}` : `Could not run ${command}: ${message}`);
    return code === 'ENOENT' ? 127 : 126;
  }
}

async function chooseUpstreams(env: Environment, args: string[]): Promise<Upstreams> {
  const { planUpstreams } = await import('../capture/upstreams');
  // Node, Deno, Bun and uv all have this option.
  const envFiles = [...args.join('\0').matchAll(/--env-file(?:-if-exists)?[=\0]([^\0]+)/g)].map(
    ([, file = '']) => file,
  );
  const { upstreams, pending, notes } = await planUpstreams({ env, folders: [process.cwd()], envFiles });
  notes.forEach(say);
  for (const consent of pending) {
    const { variable, host, source, url } = consent;
    if (await ask(consent)) upstreams[variable] = url;
    else say(`${variable} is left unset, because ${source} points it at ${host}. Export it to capture that traffic.`);
  }
  return upstreams;
}

async function ask({ variable, host, source }: Consent): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  say(`${source} sets ${variable}.`);
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise<string>((done) => prompt.on('close', () => done('')));
  const question = prompt.question(`Relay those requests, with your key, to ${printable(host)}? [y/N] `);
  const answer = await Promise.race([question, closed]);
  prompt.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

function storageFolder(): string {
  const { LOCALAPPDATA, XDG_STATE_HOME } = process.env;
  if (process.platform === 'win32') return join(LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'cacheblame');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'cacheblame');
  return join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'cacheblame');
}

/** Standard output belongs to the command. */
function say(message: string): void {
  console.error(`cacheblame: ${printable(message)}`);
}
