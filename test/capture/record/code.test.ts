import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CallSites } from '../../../src/capture/hooks/call-sites';
import { CodeDigests } from '../../../src/capture/record/code';
import { tempFolder } from '../harness';

function project(files) {
  const cwd = tempFolder();
  for (const [name, text] of Object.entries({ 'agent.py': 'run()\n', 'lib/tools.py': 'a = 1\n', ...files })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  return cwd;
}

function digestOf(files = {}, args = [], time = Date.now() + 60_000) {
  const cwd = project(files);
  const file = join(cwd, 'agent.py');
  return new CodeDigests().of({ command: ['python', file, ...args], cwd, time }, { file, line: 1 });
}

test('the digest changes with the code, its settings and its arguments', () => {
  const digests = [
    digestOf(),
    digestOf({ 'lib/tools.py': 'a = 2\n' }),
    digestOf({ 'config.json': '{}' }),
    digestOf({}, ['--sort']),
  ];
  expect(new Set(digests.filter(Boolean)).size).toBe(4);
});

test('and not with the folder, comments, secrets, packages or what an agent writes', () => {
  const noise = {
    'lib/tools.py': '# One.\n\na = 1\n',
    '.env': 'KEY=1',
    'node_modules/a.js': '1',
    'memory.json': '[]',
    'notes.md': 'Hi',
  };
  expect(digestOf(noise)).toBe(digestOf());
});

test('code that is newer than the process is not what the process runs', () => {
  expect(digestOf({}, [], Date.now() - 60_000)).toBeUndefined();
});

test('the file that the reminder fix adds never counts as the sender', () => {
  const cwd = project({ 'reminders.js': "const REMINDER_KEY = 'k3f9';\n", 'lib/reminders.js': 'remind();\n' });
  const frames = ['reminders.js', 'lib/reminders.js'].map((name) => ({ file: join(cwd, name), line: 1 }));
  expect(new CallSites('/dist').find({ frames, cwd })).toEqual(frames[1]);
});
