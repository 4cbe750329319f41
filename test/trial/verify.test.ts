import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn, KEYBOARD, MODEL, place, QUESTIONS, SCRIPT, SERVER, writeFiles } from './programs';

test('a keyboard agent is replayed without the history that its capture left, and no file changes', async () => {
  const agent = place({ 'agent.mjs': KEYBOARD });
  await agent.capture(QUESTIONS);
  expect(await agent.json('verify')).toMatchObject({ code: 1, state: 'still-misses' });

  agent.mark();
  const before = filesIn(agent.root);
  const { code, state, outcome } = await agent.json('verify');
  expect({ code, state }).toEqual({ code: 0, state: 'proven' });
  expect(outcome.after.turns[0].prompt).toBe(outcome.before.turns[0].prompt);
  expect(filesIn(agent.root)).toEqual(before);
  expect(readdirSync(agent.temporary)).toEqual([]);
});

test('a server is replayed, and a crash after its last reply is no proof', async () => {
  const agent = place({ 'agent.mjs': SERVER });
  await agent.captureServer();
  agent.mark();
  expect(await agent.json('verify')).toMatchObject({ code: 0, state: 'proven' });
  agent.edit(
    'agent.mjs',
    '  response.end(',
    "  if (history.length > 4) throw new TypeError('too late');\n  response.end(",
  );
  expect(await agent.json('verify')).toMatchObject({ code: 1, state: 'crashed' });
});

test('a program that is its own client is not driven, even on a route that looks like a model’s', async () => {
  const client = `for (const question of ${JSON.stringify(QUESTIONS)}) {
    const url = \`http://127.0.0.1:\${server.address().port}/chats/1/messages\`;
    await (await fetch(url, { method: 'POST', body: JSON.stringify({ question }) })).text();
  }`;
  const listening = "await new Promise((done) => server.on('listening', done));";
  const agent = place({ 'agent.mjs': `${SERVER}${listening}\n${client}\nprocess.exit();` });
  await agent.capture();
  agent.mark();
  expect(await agent.json('verify')).toMatchObject({ code: 0, state: 'proven' });
});

test('nothing runs without consent, and the question names the command', async () => {
  const agent = place({ 'agent.mjs': SCRIPT });
  await agent.capture();
  const trace = join(agent.root, 'ran');
  writeFiles(agent.project, {
    'agent.mjs': `import fs from 'node:fs';\nfs.writeFileSync(${JSON.stringify(trace)}, '');`,
  });
  for (const command of ['verify', 'fix']) {
    const { code, stderr } = await agent.cacheblame([command, agent.log], 'y\n');
    expect(code).toBe(2);
    expect(stderr).toMatch(/node agent\.mjs[^]*--yes/);
  }
  expect(existsSync(trace)).toBe(false);
});

test('a program that must be built says so, and is proven with its build', async () => {
  const build = "require('fs').copyFileSync('source.mjs', 'model.mjs');";
  const agent = place({ 'agent.mjs': SCRIPT, 'source.mjs': MODEL, 'build.cjs': build });
  await agent.capture();
  agent.edit('source.mjs', 'max_tokens: 50,', "max_tokens: 50, cache_control: { type: 'ephemeral' },");
  expect(await agent.json('verify')).toMatchObject({ code: 1, outcome: { hasNoEffect: true } });
  expect(await agent.json('verify', '--build', 'node build.cjs')).toMatchObject({ code: 0 });
  const checked = await agent.json('verify', '--build', 'node build.cjs', '--check', 'node absent.cjs');
  expect(checked).toMatchObject({ code: 1, state: 'crashed' });
  expect(filesIn(agent.project)['model.mjs']).toBe(MODEL);
});

test('a log with no command cannot be tried without a driver', async () => {
  const agent = place({ 'agent.mjs': SCRIPT });
  await agent.capture();
  writeFiles(agent.root, { 'capture.jsonl': (await agent.cacheblame(['export', agent.log])).stdout });
  agent.mark();
  expect(await agent.json('verify')).toMatchObject({ code: 2, state: 'cannot-try', reason: 'no-command' });
  expect(await agent.json('verify', '--driver', 'node agent.mjs')).toMatchObject({ code: 0 });
});

test('the user can send the questions, and each is ticked off', async () => {
  const agent = place({ 'agent.mjs': KEYBOARD });
  await agent.capture(QUESTIONS);
  agent.mark();
  const typed = `${QUESTIONS.join('\n')}\n`;
  const { code, stderr } = await agent.cacheblame(['verify', agent.log, '--yes', '--interactive'], typed);
  expect(code).toBe(0);
  expect(stderr).toContain(`[x] ${QUESTIONS[0]}\n  [ ] ${QUESTIONS[1]}`);
});

// On Windows, only a console can send Ctrl+C.
test.skipIf(process.platform === 'win32')('Ctrl+C ends the program, and removes the scratch copy', async () => {
  const agent = place({ 'agent.mjs': SCRIPT });
  await agent.capture();
  writeFiles(agent.project, { 'agent.mjs': 'console.log(`pid ${process.pid}`);\nsetInterval(() => {}, 1000);' });
  const child = agent.start(['verify', agent.log, '--yes', '--verbose']);
  let said = '';
  while (!/pid \d+/.test(said)) said += await once(child.stderr, 'data');
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([130, null]);
  expect(() => process.kill(Number(/pid (\d+)/.exec(said)[1]), 0)).toThrow('ESRCH');
  expect(readdirSync(agent.temporary)).toEqual([]);
});
