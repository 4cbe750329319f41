// What the Node hook and the Python hook must both do. Each language gives the programs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { launchOf } from '../../../src/api/launch';
import { startCapture } from '../../../src/capture/capture';
import { hookVariables } from '../../../src/capture/hooks/environment';
import { bundled, decode, listen, provider, tempFolder } from '../harness';
import { capture } from './compare';

const eventually = (check) => vi.waitFor(check, 20_000);
const questions = (file) =>
  decode(readFileSync(file, 'utf8')).map(({ request, reason }) => request?.input.slice(0, 20) ?? reason);

export function project(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** `agent` posts each line of its input, `size` times over, to the URL that is its argument, and prints the status. */
export function testHook(agent, runtime) {
  async function window(file, channel) {
    const running = await startCapture({
      script: await bundled('thread'),
      file,
      channel,
      env: {},
      onNotice: () => undefined,
    });
    onTestFinished(() => running.stop());
    return running;
  }

  function start(url, channel, size = 1) {
    const env = {
      PATH: process.env.PATH,
      PYTHONDONTWRITEBYTECODE: '1',
      ...hookVariables(resolve('dist/hooks'), channel, {}),
    };
    const child = spawn(agent[0], [...agent.slice(1), `${url}/v1/responses`, String(size)], { env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const errors = text(child.stderr);
    return {
      child,
      async ask(question) {
        child.stdin.write(`${question}\n`);
        expect(String((await once(child.stdout, 'data'))[0]).trim()).toBe('200');
      },
      async leave() {
        child.stdin.end();
        expect([(await once(child, 'exit'))[0], await errors]).toEqual([0, '']);
      },
    };
  }

  const places = () => [join(tempFolder(), 'capture'), join(tempFolder(), 'channel')];

  test('an agent runs on through a reload, a stop and a start, and loses only what came while stopped', async () => {
    const [file, channel] = places();
    let held;
    const { url } = await provider((response, { body }) =>
      body.includes('in flight') ? (held = response) : response.end('{}'),
    );
    const first = await window(file, channel);
    const running = start(url, channel);
    await running.ask('before');
    const inFlight = running.ask('in flight');
    await eventually(() => expect(held).toBeDefined());
    await first.suspend();
    held.end('{}');
    await inFlight;
    await running.ask('during the reload');

    const second = await window(file, channel);
    await eventually(() => expect(questions(file).sort()).toEqual(['before', 'during the reload', 'in flight']));
    await second.stop();
    await running.ask('while stopped');
    const third = await window(file, channel);
    await running.ask('after');
    await running.leave();
    await third.stop();
    expect(questions(file).slice(3)).toEqual(['after']);
  });

  test('an agent that ends while the editor is gone leaves word of the turn, and none of its text', async () => {
    const [file, channel] = places();
    await (await window(file, channel)).suspend();
    const running = start((await provider()).url, channel);
    await running.ask('private');
    await running.leave();
    expect(readdirSync(channel).filter((name) => statSync(join(channel, name)).size > 0)).toEqual(['recorder']);
    await (await window(file, channel)).stop();
    expect(decode(readFileSync(file, 'utf8'))).toMatchObject([{ isHole: true }]);
  });

  // On Windows, Node waits while the recorder's pipe is full.
  test.skipIf(process.platform === 'win32')(
    'a recorder that reads nothing neither blocks the agent nor keeps it alive',
    async () => {
      const channel = tempFolder();
      const sockets = [];
      const deaf = createServer({ pauseOnConnect: true }, (socket) => sockets.push(socket)).listen(
        join(channel, 'socket'),
      );
      onTestFinished(() => [deaf.close(), ...sockets.map((socket) => socket.destroy())]);
      writeFileSync(join(channel, 'recorder'), join(channel, 'socket'));
      const running = start((await provider()).url, channel, 1_000_000);
      for (const question of ['one', 'two']) await running.ask(question);
      await running.leave();
      expect(readdirSync(channel).filter((name) => name.startsWith('lost-'))).toHaveLength(2);
    },
  );

  test('a channel that is gone changes nothing', async () => {
    const running = start((await provider()).url, join(tempFolder(), 'gone'));
    await running.ask('one');
    await running.leave();
  });

  test('a large turn is whole though the agent exits at once', async () => {
    const { url } = await provider((response) => response.end(JSON.stringify({ id: 'x'.repeat(3e6) })));
    const { records } = await capture([...agent, `${url}/v1/responses`, '3000000'], { input: 'abc\n' });
    expect(records.map(({ request, response }) => [request.input.length, response.id.length])).toEqual([[9e6, 3e6]]);
  });

  test('a request that hangs until the agent is killed is recorded as unanswered', async () => {
    const [file, channel] = places();
    const { url, seen } = await provider(() => undefined);
    const recorder = await window(file, channel);
    // The hook copies the body just after the provider has it, so the copy is watched on its way to the recorder.
    const recorderSocket = readFileSync(join(channel, 'recorder'), 'utf8');
    let copied = '';
    const relay = createServer((socket) =>
      socket.on('data', (chunk) => (copied += chunk)).pipe(connect(recorderSocket)),
    );
    onTestFinished(() => void relay.close());
    await once(relay.listen(`${recorderSocket}-relay`), 'listening');
    const relayed = project({ recorder: relay.address() });
    const { child } = start(url, relayed);
    child.stdin.write('hello\n');
    await eventually(() => expect([seen.length, copied]).toEqual([1, expect.stringMatching(/"input": ?"hello"/)]));
    child.kill('SIGKILL');
    await once(child, 'exit');
    await recorder.stop();
    expect(decode(readFileSync(file, 'utf8'))).toMatchObject([{ response: { error: { type: 'unanswered' } } }]);
  });

  // Windows cannot hand a socket to a child.
  test.skipIf(process.platform === 'win32')(
    'a process that outlives run is named, and says that it is no longer recorded',
    async () => {
      const { url } = await provider();
      const args = [...agent.slice(1), `${url}/v1/responses`, '1'];
      const parent = `const child = require('node:child_process').spawn(${JSON.stringify(agent[0])}, ${JSON.stringify(args)},
        { detached: true, stdio: ['inherit', 'pipe', 'inherit'] });
      child.stdout.once('data', () => process.exit());`;
      // Node closes its end of a child's input when the child exits, so a socket of the test's own feeds the agent.
      const { server, port } = await listen(createServer());
      const input = connect(port, '127.0.0.1');
      const [[feed]] = await Promise.all([once(server, 'connection'), once(input, 'connect')]);
      const command = [
        resolve('dist/cli.js'),
        'run',
        '--out',
        join(tempFolder(), 'log'),
        '--',
        process.execPath,
        '-e',
        parent,
      ];
      const run = spawn(process.execPath, command, {
        env: { PATH: process.env.PATH, HOME: tempFolder() },
        stdio: [input, 'ignore', 'pipe'],
      });
      input.destroy();
      const errors = text(run.stderr);
      feed.write('in time\n');
      await once(run, 'exit');
      feed.end('too late\n');
      expect(await errors).toMatch(
        /Process (\d+) outlives the command.*Captured 1 turn.*requests of process \1 are not recorded/s,
      );
    },
  );

  test('with no turn, run says that the hook loaded', async () => {
    const { stderr } = await capture([...agent, 'unused', '1']);
    expect(stderr).toMatch(new RegExp(`The hook has loaded in ${runtime} \\d`));
    expect(stderr).not.toContain('outlives');
  });

  test('where no command is given, as in a capture terminal, each turn has that of its process', async () => {
    const { url } = await provider();
    const [file, cwd] = [join(tempFolder(), 'capture.jsonl'), realpathSync(tempFolder())];
    const recorder = await startCapture({ script: resolve('dist/capture-thread.js'), file, env: {}, onNotice() {} });
    const env = { PATH: process.env.PATH, ...hookVariables(resolve('dist/hooks'), recorder.channel, {}) };
    const args = [...agent.slice(1), `${url}/v1/responses`, '1'];
    const child = spawn(agent[0], args, { cwd, env, stdio: ['pipe', 'ignore', 'inherit'] });
    child.stdin.end('a\n');
    await once(child, 'exit');
    await recorder.stop();
    expect(await launchOf([file])).toMatchObject({
      command: [expect.any(String), ...args],
      cwd,
    });
  });

  test('through the proxy, a turn is recorded once, with its line', async () => {
    const { url } = await provider();
    const parent = `const [file, ...args] = ${JSON.stringify(agent)};
      require('node:child_process').execFileSync(file, [...args, process.env.OPENAI_BASE_URL + '/responses', '1'], { stdio: 'inherit' });`;
    const command = [process.execPath, '-e', parent];
    const { records } = await capture(command, { options: ['--upstream', `openai=${url}/v1`], input: 'a\nb\n' });
    const turn = { url: `${url}/v1/responses`, sentFrom: { file: agent.at(-1) } };
    expect(records).toMatchObject([turn, turn]);
  });
}
