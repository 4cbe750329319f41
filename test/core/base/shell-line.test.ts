import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellLine } from '../../../src/core/base/shell-line';
import { tempFolder } from '../../capture/harness';

const WORDS = [
  ...[
    'two words',
    "it's",
    '$(echo no)',
    '`echo no`',
    '*',
    '',
    'a;b',
    'a & b',
    'say "hi"',
    '~',
    '@a',
    '#a',
    'a,b',
    '{a}',
  ],
  ...['--', '--out=a.b', '-a.b', '-a:b', '=ls', 'wow!', '“curly”', '‘curly’', '%PATH%'],
  ...['C:\\Program Files\\a.js', 'C:\\my dir\\', '\\\\host\\share', "C:\\O'Neil\\$(echo no)", '/o’neil/$HOME'],
];

const SHELLS = { sh: ['-c'], zsh: ['-c'], pwsh: ['-NoProfile', '-Command'] };

test.for(Object.entries(SHELLS))('%s reads each word of a line as it was', ([shell, options], { skip }) => {
  skip(process.platform === 'win32' && shell !== 'pwsh', 'Node cannot hand a line to a POSIX shell on Windows');
  const cwd = tempFolder();
  writeFileSync(join(cwd, 'echo.js'), 'console.log(encodeURI(JSON.stringify(process.argv.slice(2))))');
  const env = { PATH: process.env.PATH, PATHEXT: process.env.PATHEXT, HOME: cwd, LANG: 'C.UTF-8' };
  const { error, stdout } = spawnSync(shell, [...options, shellLine(['node', 'echo.js', ...WORDS])], { cwd, env });
  skip(error !== undefined, `${shell} is not installed`);
  expect(JSON.parse(decodeURI(stdout.toString()))).toEqual(WORDS);
});

test('a Windows path gets the quotes that cmd.exe knows too, and no sign that only PowerShell knows', () => {
  expect(shellLine(['C:\\Program Files\\node.exe', 'run', '--', 'js\\agent.js'])).toBe(
    '"C:\\Program Files\\node.exe" run -- "js\\agent.js"',
  );
});
