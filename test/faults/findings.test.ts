// Blame, lint and fix must go to the code that is at fault, and leave the rest alone.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decode } from '../capture/harness';
import { copyOf, node, python } from './program';
import { CLOCK, expectNewValues, expectOneSystemPrompt, systemOf } from './requests';

test('fix-skips-the-fault gets an edit for the measured clock only', async () => {
  const program = await copyOf('fix-skips-the-fault', node('agent.mjs'));
  const [before] = await program.capture();

  expect((await program.json('lint', '.', '--log', program.log, '--fix')).fixed).toEqual([]);
  expect(program.read('agent.mjs')).toBe(program.original['agent.mjs']);

  await program.fix();
  const listing = program.original['agent.mjs'].split('\n').find((line) => line.includes('readdirSync'));
  expect(program.read('agent.mjs')).toContain(listing);
  const requests = await program.run();
  expectOneSystemPrompt(requests);
  expectNewValues(requests, CLOCK);
  expect(systemOf(requests[0])).toBe(systemOf(before).replace(/\nClock: .*/, ''));
});

test('window-behind-decorator is blamed on the line that cuts the history', async () => {
  const program = await copyOf('window-behind-decorator', python('agent.py', 'agents/py'));
  await program.capture();

  const { findings } = await program.json('report', program.log, '--source', '.');
  expect(findings.map(({ cause }) => cause)).toEqual(['history-trimmed']);
  expect(findings[0].locations[0]).toMatchObject({ file: 'store.py', line: 20 });
});

test('adk-static-instruction is sound (lint only, since ADK for Python cannot be installed here)', async () => {
  const program = await copyOf('adk-static-instruction', python('agent.py'));
  const source = program.original['agent.py'];
  expect(await program.json('lint', '.', '--fix')).toMatchObject({ findings: [], fixed: [] });
  expect(program.read('agent.py')).toBe(source);

  const inOnePrompt = source.replace('static_instruction=RULES, ', '').replace('return f"', 'return RULES + f"\\n');
  program.write({ 'agent.py': inOnePrompt });
  const { findings } = await program.json('lint', '.');
  expect(findings.map(({ cause }) => cause)).toEqual(['dynamic-value']);
  expect(findings[0].fixes[0].id).toBe('static-instruction');
});

test('undici-replay is answered from its capture', async () => {
  const program = await copyOf('undici-replay', node('agent.mjs'));
  const [captured] = await program.capture();

  const replayLog = `${program.log}.replay.jsonl`;
  const replay = await program.cacheblame(
    'run',
    '--replay',
    program.log,
    '--out',
    replayLog,
    '--',
    'node',
    'agent.mjs',
  );
  expect(replay).toMatchObject({ code: 0, stdout: expect.stringMatching(/^200 /) });
  expect(replay.stderr).toContain('Replayed 1 turn.');
  expect(program.provider.requests).toEqual([]);
  const exchanges = decode(readFileSync(replayLog, 'utf8')).filter((record) => 'request' in record);
  expect(exchanges.map(({ request }) => request)).toEqual([captured]);
});
