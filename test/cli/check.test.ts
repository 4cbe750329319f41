import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { tempFolder } from '../capture/harness';
import { conversation, RULES, tool, TOOLS } from '../core/builder';
import { clock } from '../core/whatif/figures';
import { cacheblame, writeLog } from './product';

vi.setConfig({ testTimeout: 120_000 });

const healthy = conversation(3);
const clocked = conversation(3, (turn) => ({ system: `${clock(turn)}\n${RULES}` }));

function checker() {
  const folder = realpathSync(tempFolder());
  return { folder, check: (log, ...args) => cacheblame(folder, ['check', writeLog(folder, log), ...args]) };
}

test('exits 0 on a healthy log, and 1 with the first mismatch on a fault', async () => {
  const { check } = checker();
  expect(await check(healthy)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Passed: 3 turns/) });
  const { code, stdout } = await check(clocked);
  expect(code).toBe(1);
  expect(stdout).toContain('First mismatch, in turn 2: system[0].text: “2026-12-30T09:00:11.125Z” →');
  expect(stdout).not.toContain('::error');
});

test.each([
  [0, ['--allow', 'key-order,dynamic-value', '--allow', 'expired']],
  [1, ['--allow', 'dynamic-value', '--min-hit-rate', '50%']],
  [1, ['--allow', 'dynamic-value', '--max-waste', '0.001']],
  [2, ['--allow', 'clock']],
  [2, ['--min-hit-rate', '80']],
  [2, ['--max-waste', 'little']],
  [2, ['--update']],
  [2, ['--lock', 'absent.json']],
])('exits %i with %j', async (code, args) => {
  expect((await checker().check(clocked, ...args)).code).toBe(code);
});

test('an empty log does not pass', async () => {
  expect((await checker().check([])).code).toBe(2);
});

test('a new prefix fails until the lock is updated', async () => {
  const { check, folder } = checker();
  const grown = conversation(3, () => ({ tools: [...TOOLS, tool('deploy')] }));
  const lock = ['--lock', 'prefix.lock.json'];
  expect((await check(healthy, ...lock, '--update')).code).toBe(0);

  // As an editor on Windows may save it.
  const file = join(folder, 'prefix.lock.json');
  writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
  expect((await check(healthy, ...lock)).code).toBe(0);
  expect(await check(grown, ...lock)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/deploy added.*--update/),
  });
  await check(grown, ...lock, '--update');
  expect((await check(grown, ...lock)).code).toBe(0);
});

test('--update does not overwrite a file that is no lock', async () => {
  const { check, folder } = checker();
  writeFileSync(join(folder, 'package-lock.json'), '{"lockfileVersion":3}');
  expect((await check(healthy, '--lock', 'package-lock.json', '--update')).code).toBe(2);
  expect(readFileSync(join(folder, 'package-lock.json'), 'utf8')).toBe('{"lockfileVersion":3}');
});

test('an annotation names the line from the root of the checkout, and a prompt cannot issue a command', async () => {
  const { folder } = checker();
  const agent = join(folder, 'apps', 'agent');
  mkdirSync(agent, { recursive: true });
  writeFileSync(
    join(agent, 'prompt.ts'),
    '\nexport const system = (mode) => `The desk is now in this mode: ${mode}`;\n',
  );
  const modes = ['calm', '##[error]no\n::add-mask::x'];
  const log = writeLog(
    agent,
    conversation(2, (turn) => ({ system: `${RULES}\nThe desk is now in this mode: ${modes[turn - 1]}` })),
  );
  const { stdout } = await cacheblame(dirname(agent), ['check', join('agent', log), '--source', 'agent'], {
    GITHUB_WORKSPACE: folder,
  });
  expect(stdout.split('\n').filter((line) => /^\s*::|##\[/.test(line))).toEqual([
    expect.stringMatching(/^::error file=apps\/agent\/prompt\.ts,line=2,title=System prompt changed::/),
  ]);
});

const program = (role, clockLength = 16) => `import Anthropic from '@anthropic-ai/sdk';
export const ask = (messages) => new Anthropic().messages.create({
  system: \`${role} It is \${new Date().toISOString().slice(0, ${clockLength})}\`,
  model: 'claude-sonnet-4-6', cache_control: { type: 'ephemeral' }, messages });
`;

test('with the source, a clock that did not tick fails, and one in another program does not', async () => {
  const { check, folder } = checker();
  writeFileSync(join(folder, 'shop.ts'), program('You answer questions about parcels for a small shop.'));
  writeFileSync(join(folder, 'poet.ts'), program('Write short poems on whatever comes to mind.'));
  const system = `You answer questions about parcels for a small shop. It is 2026-12-30T09:00\n${RULES}`;
  const { code, stdout } = await check(
    conversation(3, () => ({ system })),
    '--source',
    '.',
  );
  expect([code, stdout.match(/(?<=Code: ).*/g)]).toEqual([1, ['shop.ts:3']]);
});

test('with the source, a date that did not change passes, and its line is named', async () => {
  const { check, folder } = checker();
  const role = 'You answer questions about parcels for a small shop.';
  writeFileSync(join(folder, 'shop.ts'), program(role, 10));
  const { code, stdout } = await check(
    conversation(3, () => ({ system: `${role} It is 2026-12-30\n${RULES}` })),
    '--source',
    '.',
  );
  expect([code, stdout]).toEqual([0, expect.stringMatching(/shop\.ts:3: The date .* once a day/)]);
});

test('a baseline lets known findings pass, fails a new one, and overwrites no other file', async () => {
  const { folder, check } = checker();
  const baseline = ['--baseline', 'known.json'];
  expect(await check(clocked, ...baseline)).toMatchObject({ code: 2 });
  expect(await check(clocked, ...baseline, '--update')).toMatchObject({ code: 0 });
  expect(await check(clocked, ...baseline)).toMatchObject({ code: 0, stdout: expect.stringContaining('baseline') });
  const second = conversation(3, (turn) => ({ system: `${clock(turn)}\n${RULES}\nRequest number: ${turn}` }));
  expect(await check(second, ...baseline)).toMatchObject({ code: 1 });
  expect(await check(clocked, '--baseline', 'log.jsonl', '--update')).toMatchObject({ code: 2 });
  expect(readFileSync(join(folder, 'log.jsonl'), 'utf8')).toContain('request');
});
