import { expect, test } from 'vitest';
import { record, replay } from './harness';
import { PASSWORD, testChat, testFilter, testScript, testServer } from './programs';

const node = process.execPath;

testChat('a readline chat on a pipe, behind a shell,', ['sh', '-c', `"${node}" chat.mjs; exit $?`]);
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

test('what an agent pipes to a tool is not its input', async () => {
  const { recording } = await record([node, 'parent.mjs'], ({ end }) => end());
  expect(recording.inputs).toEqual([]);
});
