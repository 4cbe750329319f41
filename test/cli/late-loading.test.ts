import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import vocabulary from 'gpt-tokenizer/bpeRanks/o200k_base';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { billed, conversation } from '../core/builder';
import { folderWith } from '../logs/folder';

function loadsTokenizer(records) {
  const path = folderWith({
    log: records.map((record) => `${JSON.stringify(record)}\n`).join(''),
    'probe.cjs': "process.on('exit', () => console.log('loaded:', Object.keys(require.cache).join()));",
  });
  const args = ['--require', path('probe.cjs'), resolve('dist/cli.js'), 'report', path('log')];
  return /loaded:.*tokenizer/.test(execFileSync(process.execPath, args, { encoding: 'utf8', env: {} }));
}

test('a report on billed hits loads no tokenizer, and one without usage does', () => {
  const requests = conversation(3);
  const bills = [billed(0, 3000), billed(3000, 300), billed(3300, 300)];
  expect(loadsTokenizer(requests.map((request, i) => ({ request, response: bills[i] })))).toBe(false);
  expect(loadsTokenizer(requests.map((request) => ({ request })))).toBe(true);
});

test('the packaged tokenizer cuts text as the library does, and gives it back', () => {
  const packaged = createRequire(import.meta.url)(resolve('dist/tokenizer.cjs'));
  const words = vocabulary.filter((token) => typeof token === 'string').join('\n');
  const mixed = 'a\ufeffusing System;\r\n\tZurück 12345 退款申请已受理 🦜🧵 𝔘 \uffff \0 مرحبا';
  for (const text of [mixed, words]) {
    const tokens = packaged.encode(text);
    expect(tokens.join() === encode(text).join()).toBe(true);
    expect([...packaged.decodeGenerator(tokens)].join('') === text).toBe(true);
  }
});
