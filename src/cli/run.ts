import { fstatSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { bundled } from '../capture/bundled';
import type { Notice, Tally } from '../capture/capture';
import { adviceFor } from '../capture/clients';
import { fileIdentity, STDIN_VARIABLE } from '../capture/hooks/trial-protocol';
import type { RecordedAnswers } from '../capture/offline/replay';
import type { Consent, UpstreamSources } from '../capture/upstreams';
import { VENDOR_URLS, withoutCapture, type Upstreams } from '../capture/variables';
import { plural } from '../core/base/format';
import { shellLine } from '../core/base/shell-line';
import { withoutEditorVariables, withVariables, type Environment } from '../system/environment';
import { SHELL_EXIT_CODES } from '../system/exit-codes';
import { isSamePath, realPath } from '../system/paths';
import { confirm } from './confirm';
import { formatOption } from './format-option';
import { printable, printSkipped } from './terminal';

/** EX_IOERR, for a command that succeeded while its capture could not be written. */
const NOT_WRITTEN = 74;

interface RunOptions {
  out?: string;
  proxy?: boolean;
  upstream?: UpstreamSources['settings'];
  offline?: boolean;
  replay?: string;
  format?: string;
}

export function registerRun(program: Command): void {
  program
    .command('run')
    .description('run a command, record its model requests, and exit with its code')
    .usage('[options] -- COMMAND...')
    .argument('<command...>', 'the command and its arguments')
    // PowerShell drops the `--`, so the command's own options must not depend on it.
    .passThroughOptions()
    .option('--out <file>', 'the capture to write or add to (default: a new file outside the project)')
    .option('--proxy', 'also set the base URLs, for programs that are not Node, Bun or Python')
    .addOption(
      new Option('--upstream <provider=url>', 'where the proxy sends anthropic, openai or gemini requests')
        .argParser(addUpstream)
        .implies({ proxy: true })
        .conflicts(['offline', 'replay']),
    )
    .option('--offline', 'answer with scripted replies instead of calling a provider; needs no key')
    .addOption(
      new Option(
        '--replay <log>',
        'as --offline, with the responses recorded in this log; the agent’s tools really run',
      ).implies({ offline: true }),
    )
    .addOption(formatOption())
    .action(async (command: string[], options: RunOptions) => {
      process.exitCode = await run(command, options);
    });
}

function addUpstream(text: string, earlier: RunOptions['upstream']): RunOptions['upstream'] {
  const [, provider = '', url = ''] = /^(\w+)=(https?:\/\/.+)$/.exec(text) ?? [];
  if (Object.hasOwn(VENDOR_URLS, provider) && URL.canParse(url)) return { ...earlier, [provider]: url };
  throw new InvalidArgumentError(
    'Write anthropic, openai or gemini, then = and a URL, such as openai=https://host/v1.',
  );
}

async function run([command = '', ...args]: string[], options: RunOptions): Promise<number> {
  const { startCapture } = await import('../capture/capture');
  const { readEnvFile, variableNames } = await import('../capture/env-files');
  const { hookVariables } = await import('../capture/hooks/environment');
  const { discardIfEmpty, newCapturePath, storageFolder } = await import('../logs/store/files');

  const replay = options.replay === undefined ? undefined : await openReplay(options.replay, options.format);
  // On the editor's own Node, we have a variable that would keep any Electron program from starting.
  const env = withoutCapture(process.versions.electron ? withoutEditorVariables(process.env) : process.env);
  const envFiles = envFilesIn(args);
  const upstreams =
    options.proxy && !options.offline ? await chooseUpstreams(env, envFiles, options.upstream) : undefined;
  const file = resolve(options.out ?? newCapturePath(storageFolder(), basename(process.cwd())));
  // The command may draw on the whole screen, so what is not urgent waits for the end.
  const closingNotes: string[] = [];
  const onNotice = ({ kind, message }: Notice): unknown =>
    kind === 'claude-code' || kind === 'unsent' ? closingNotes.push(message) : say(message);
  let loaded: string[] = [];

  const capture = await startCapture({
    script: bundled('capture-thread.js'),
    file,
    env,
    launch: { command: [command, ...args], cwd: process.cwd(), time: Date.now() },
    onNotice,
    onLoaded: (all) => {
      loaded = all;
    },
  });
  // Our NODE_OPTIONS and PYTHONPATH would hide those of an env file.
  const fromFiles = withVariables({}, ...(await Promise.all(envFiles.map(readEnvFile))));
  const variables = hookVariables(bundled('hooks'), capture.channel, withVariables(fromFiles, env));
  variables[STDIN_VARIABLE] = fileIdentity(fstatSync(0, { bigint: true }));
  if (upstreams) Object.assign(variables, await capture.proxy(upstreams));
  const provider = options.offline
    ? await (await import('../capture/offline/provider')).startOfflineProvider(replay)
    : undefined;
  if (provider) {
    const { offlineVariables } = await import('../capture/offline/environment');
    const names = await variableNames(process.cwd(), [env, fromFiles]);
    Object.assign(variables, await offlineVariables(capture, provider, env, names));
  }
  say(`${capture.appending ? 'Adding to' : 'Capturing to'} ${file}`);
  if (replay) say(`Replaying ${options.replay}. No provider is called, but the agent’s tools really run.`);

  const code = await execute(command, args, withVariables(env, variables));
  const tally = await capture.stop();
  provider?.stop();
  if (!options.out) await discardIfEmpty(file);

  closingNotes.forEach(say);
  replay?.outcome().forEach(say);
  if (provider?.refused.size)
    say(`${replay ? '--replay' : '--offline'} refused requests to ${[...provider.refused].join(', ')}.`);
  sayOutcome(tally, nextCommand(file, options.replay));
  const hasEndedByItself = code < SHELL_EXIT_CODES.cannotRun;
  if (tally.recorded + tally.uncaptured + tally.unwritten === 0 && hasEndedByItself) {
    const { status, causes } = adviceFor(loaded, options.proxy || options.offline ? undefined : 'run --proxy');
    [`${status} The usual causes:`, ...causes.map((cause) => `- ${cause}`)].forEach(say);
  }
  return code === 0 && tally.unwritten > 0 ? NOT_WRITTEN : code;
}

async function openReplay(log: string, format: string | undefined): Promise<RecordedAnswers> {
  const [{ openSession }, { RecordedAnswers }] = await Promise.all([
    import('../api/session'),
    import('../capture/offline/replay'),
  ]);
  return new RecordedAnswers(log, (await openSession([log], { format, onSkipped: printSkipped })).turns());
}

function nextCommand(file: string, replayed: string | undefined): string {
  const isApart = replayed !== undefined && !isSamePath(realPath(replayed), realPath(file));
  return shellLine(['cacheblame', ...(isApart ? ['compare', replayed, file, '--source', '.'] : ['report', file])]);
}

function sayOutcome({ recorded, uncaptured, unwritten }: Tally, next: string): void {
  if (unwritten > 0) say(`The capture is incomplete: ${plural(unwritten, 'turn')} could not be written.`);
  if (uncaptured > 0)
    say(`The capture is incomplete: ${plural(uncaptured, 'request')} could not be recorded. Its report says why.`);
  say(recorded > 0 ? `Captured ${plural(recorded, 'turn')}. Next: ${next}` : 'No turn was captured.');
}

/** Node, Deno, Bun and uv all have this option. */
function envFilesIn(args: string[]): string[] {
  return [...args.join('\0').matchAll(/--env-file(?:-if-exists)?[=\0]([^\0]+)/g)].map(([, file = '']) => file);
}

async function execute(command: string, args: string[], env: Environment): Promise<number> {
  const { runCommand } = await import('./run-command');
  try {
    return await runCommand([command, ...args], env);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    say(code === 'ENOENT' ? `Command not found: ${command}` : `Could not run ${command}: ${message}`);
    return code === 'ENOENT' ? SHELL_EXIT_CODES.notFound : SHELL_EXIT_CODES.cannotRun;
  }
}

async function chooseUpstreams(
  env: Environment,
  envFiles: string[],
  settings: RunOptions['upstream'],
): Promise<Upstreams> {
  const { describeUpstreams, planUpstreams } = await import('../capture/upstreams');
  const { upstreams, pending, notes } = await planUpstreams({ env, settings, folders: [process.cwd()], envFiles });
  notes.forEach(say);
  for (const consent of pending) {
    const { variable, host, source, url } = consent;
    if (await ask(consent)) upstreams[variable] = url;
    else say(`${variable} is left unset, because ${source} points it at ${host}. Export it to capture that traffic.`);
  }
  describeUpstreams(upstreams).forEach(say);
  return upstreams;
}

async function ask({ variable, host, source }: Consent): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  say(`${source} sets ${variable}.`);
  return confirm(`Relay those requests, with your key, to ${printable(host)}?`);
}

/** Standard output belongs to the command. */
function say(message: string): void {
  console.error(`cacheblame: ${printable(message)}`);
}
