import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { startCapture } from '../../../src/capture/capture';
import { hookVariables } from '../../../src/capture/hooks/environment';
import { readRecording } from '../../../src/capture/input/recording';
import { shellCommand } from '../../../src/system/command';
import { decode, provider, tempFolder } from '../../capture/harness';
import { FIXTURES, record, replay } from './harness';
import { PASSWORD, testChat, testFilter, testScript, testServer } from './programs';

const node = process.execPath;

testChat('a readline chat on a pipe, behind a shell,', shellCommand(`"${node}" chat.mjs && exit 0`));
testFilter('a filter', [node, 'filter.mjs']);
testServer('an http.Server', [node, 'server.mjs'], { canFail: true });
testScript('a script', [node, 'script.mjs']);

async function oneQuestion({ see, type }) {
  await see('Password:');
  for (const line of [PASSWORD, 'What time is it?']) {
    type(`${line}\n`);
    await see('ask>');
  }
  type('quit\n');
}

test('a crash after the last reply shows, and so does an early end', async () => {
  const captured = await record([node, 'chat.mjs'], oneQuestion);
  const values = { CACHEBLAME_INPUT_LINE: PASSWORD };
  expect(await replay(captured, { values, env: { CRASH: '1' } })).toMatchObject({ code: 1, failure: undefined });
  const refused = await replay(captured, { values: { CACHEBLAME_INPUT_LINE: 'wrong' } });
  expect(refused.failure).toBe('The program ended before input 2 of 3.');
});

test('the clock is the one that the program saw, where a preload had shifted it', async () => {
  const command = [node, '--require', './last-year.cjs', 'chat.mjs'];
  const captured = await record(command, oneQuestion, { env: { SHOWS_YEAR: '1' } });
  const values = { CACHEBLAME_INPUT_LINE: PASSWORD };
  const again = await replay({ ...captured, command: [node, 'chat.mjs'] }, { values, env: { SHOWS_YEAR: '1' } });
  expect(JSON.stringify(captured.bodies)).not.toContain(String(new Date().getFullYear()));
  expect(again.bodies).toEqual(captured.bodies);
});

test('what an agent pipes to a tool is not its input', async ({ skip }) => {
  skip(process.platform === 'win32', 'Windows cannot tell two pipes apart, and this tool calls a model itself');
  const { recording } = await record([node, 'parent.mjs'], ({ end }) => end());
  expect(recording.inputs).toEqual([]);
});

test('in a capture terminal, each process has its own input, and one that calls no model leaves none', async () => {
  const { url } = await provider();
  const file = join(tempFolder(), 'capture.jsonl');
  const capture = await startCapture({ script: resolve('dist/capture-thread.js'), file, env: {}, onNotice() {} });
  const env = { MODEL_URL: `${url}/v1/messages`, ...hookVariables(resolve('dist/hooks'), capture.channel, {}) };
  const runs = [
    [['filter.mjs'], 'First question'],
    [['-e', 'process.stdin.resume()'], 'exit'],
    [['filter.mjs'], 'Second question'],
  ];
  for (const [args, text] of runs) {
    const child = spawn(node, args, { cwd: FIXTURES, env });
    child.stdin.end(text);
    await once(child, 'exit');
  }
  await capture.stop();
  const stored = readFileSync(file, 'utf8');
  const recordings = await Promise.all(decode(stored).map(({ launch }) => readRecording(file, launch.time)));
  expect(recordings.map(({ inputs }) => inputs[0].text)).toEqual([['First question'], ['Second question']]);
  expect(stored).not.toContain('exit');
});
