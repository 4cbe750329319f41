import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { billed, conversation } from '../core/builder';
import { folderWith } from '../logs/folder';

function loadsTokenizer(records) {
  const path = folderWith({
    log: records.map((record) => `${JSON.stringify(record)}\n`).join(''),
    'probe.cjs': `
      const fs = require('node:fs'), { readFileSync } = fs;
      fs.readFileSync = (path, ...rest) => (process.stdout.write('read: ' + path + '\\n'), readFileSync(path, ...rest));`,
  });
  const args = ['--require', path('probe.cjs'), resolve('dist/cli.js'), 'report', path('log')];
  return /read: .*vocabulary/.test(execFileSync(process.execPath, args, { encoding: 'utf8', env: {} }));
}

test('a report on billed hits loads no tokenizer, and one without usage does', () => {
  const requests = conversation(3);
  const bills = [billed(0, 3000), billed(3000, 300), billed(3300, 300)];
  expect(loadsTokenizer(requests.map((request, i) => ({ request, response: bills[i] })))).toBe(false);
  expect(loadsTokenizer(requests.map((request) => ({ request })))).toBe(true);
});
