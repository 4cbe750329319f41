import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { startCapture } from '../../../src/capture/capture';
import { hookVariables } from '../../../src/capture/hooks/environment';
import { readRecording } from '../../../src/capture/input/recording';
import { endCommand, startCommand } from '../../../src/system/command';
import { startDriver } from '../../../src/trial/drive';
import { decode, provider, tempFolder } from '../../capture/harness';

export const FIXTURES = resolve('test/trial/drive/fixtures');

/** Runs its arguments on a terminal, and passes its own input and output through. */
const ON_A_TERMINAL = [
  'python3',
  '-I',
  '-c',
  'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))',
];

const bodiesOf = ({ seen }) => seen.map(({ body }) => JSON.parse(body));
const envWith = (env) => ({
  PATH: process.env.PATH,
  SystemRoot: process.env.SystemRoot,
  HOME: tempFolder(),
  TZ: 'UTC',
  TERM: 'xterm',
  ...env,
});

function start(command, options) {
  const child = startCommand(command, { cwd: FIXTURES, stdio: 'pipe', isApart: true, ...options });
  const program = { child, output: '', exit: once(child, 'exit').then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (program.output += data));
  program.kill = () => endCommand(child, { isApart: true });
  // On Windows, only a console can send Ctrl+C.
  program.interrupt = process.platform === 'win32' ? program.kill : () => process.kill(-child.pid, 'SIGINT');
  onTestFinished(() => program.kill());
  return program;
}

/** Captures a command while `use` plays its user. The program finds a model at MODEL_URL. */
export async function record(command, use, { terminal = false, env = {} } = {}) {
  const model = await provider();
  const log = join(tempFolder(), 'capture.jsonl');
  const run = [process.execPath, resolve('dist/cli.js'), 'run', '--out', log, '--', ...command];
  const program = start(terminal ? [...ON_A_TERMINAL, ...run] : run, {
    env: envWith({ MODEL_URL: `${model.url}/v1/chat/completions`, ...env }),
  });
  let seen = 0;
  const see = (pattern) =>
    vi.waitFor(
      () => {
        const text = stripVTControlCharacters(program.output);
        const match = new RegExp(pattern).exec(text.slice(seen));
        if (!match) throw new Error(`No ${pattern} in:\n${text}`);
        seen += match.index + match[0].length;
        return match;
      },
      { timeout: 50_000, interval: 10 },
    );
  const type = (keys) => program.child.stdin.write(keys);
  // A server tells of a request just after its reply, so one that is stopped at once may not get to.
  const recorded = (count) =>
    vi.waitFor(
      () => {
        const ids = new Set(readFileSync(log, 'utf8').match(/^\{"id":"input-[^"]*/gm));
        if (ids.size < count) throw new Error(`The capture has ${ids.size} inputs.`);
      },
      { timeout: 50_000, interval: 10 },
    );
  await use({ see, recorded, type, end: () => program.child.stdin.end(), stop: program.interrupt });
  const code = await program.exit;
  const text = readFileSync(log, 'utf8');
  const calls = decode(text);
  if (calls.length === 0) throw new Error(`No turn:\n${program.output}`);
  const recording = await readRecording(log, calls[0].launch.time);
  return { command, code, text, calls, recording, bodies: bodiesOf(model), output: program.output };
}

/** Drives the captured command again, as a trial does. */
export async function replay({ command, calls, recording }, { env = {}, values } = {}) {
  const folder = tempFolder();
  const log = join(folder, 'capture.jsonl');
  const model = await provider((response) => {
    driver.onCall();
    response.end('{"id":"reply"}');
  });
  const capture = await startCapture({ script: resolve('dist/capture-thread.js'), file: log, env: {}, onNotice() {} });
  const own = envWith({ MODEL_URL: `${model.url}/v1/chat/completions`, ...env });
  const driver = await startDriver({ recording, launchTime: calls[0].launch.time, calls, folder, values, env: own });
  const program = start(command, {
    env: { ...own, ...hookVariables(resolve('dist/hooks'), capture.channel, own), ...driver.variables },
    stdio: [driver.stdin, 'pipe', 'pipe'],
  });
  const code = await Promise.race([program.exit, driver.finished.then(() => 'running')]);
  program.kill();
  await driver.stop();
  await capture.stop();
  const { output } = program;
  return {
    code,
    failure: await driver.finished,
    bodies: bodiesOf(model),
    calls: decode(readFileSync(log, 'utf8')),
    output,
  };
}
