import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { cacheblame } from './product';

const run = (...args) => cacheblame(resolve('examples'), ['parts', 'demo.jsonl', ...args]);

test('parts ranks sections and tools, each with its line', async () => {
  const { stdout } = await run('--source', 'typescript');
  expect(stdout).toMatch(/^The input of 16 turns cost \$0\.11: tools \d+%, system prompt \d+% and messages \d+%\./);
  expect(stdout).toMatch(/Shipping section .* prompt\.ts:24\n[^]*get_order tool .* tools\.ts:4\n/);
});

test('one turn has only its own parts, and a tool that a later turn called is not unused', async () => {
  const { turns, parts } = JSON.parse((await run('--turn', '1', '--json')).stdout);
  expect(turns).toBe(1);
  expect(parts.map(({ name }) => name)).not.toContain('get_voucher');
  expect(parts.find(({ name }) => name === 'get_parcel').calls).toBeGreaterThan(0);
});

test('--show prints a part’s text, or says why it cannot', async () => {
  expect((await run('--show', 'shipping')).stdout).toMatch(/^Turn 16, system\n#+ Shipping\n/);
  expect(await run('--show', 'preamble')).toMatchObject({ code: 2, stderr: expect.stringContaining('does not hold') });
  expect(await run('--show', 'nothing')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No part is named'),
  });
});
