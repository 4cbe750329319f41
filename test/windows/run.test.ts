import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SCRIPT } from '../trial/programs';
import { user } from './machine';

const ECHO = 'console.log(JSON.stringify(process.argv.slice(2)));';
const WORDS = ['two words', 'a & b', 'say "hi"', 'C:\\my dir\\', '--offline', '--out'];

test('a batch file gets each argument as it was, and the options behind its name are its own', async () => {
  const { cacheblame } = user({ 'echo.js': ECHO, 'tools/say.cmd': '@node echo.js %*\n' });
  const { stdout, code } = await cacheblame(['run', 'tools\\say', ...WORDS]);
  expect([code, JSON.parse(stdout)]).toEqual([0, WORDS]);
});

test('a line for cmd /c keeps its quotes and its exit code', async () => {
  const { cacheblame } = user({ 'my echo.js': ECHO });
  const { stdout, code } = await cacheblame(['run', '--', 'cmd', '/c', 'node "my echo.js" "a b" && exit 3']);
  expect([code, JSON.parse(stdout)]).toEqual([3, ['a b']]);
});

test('variables count in any letter case, so a gateway’s key stays with the gateway', async () => {
  const keys = [];
  const gateway = createServer((request, response) => {
    keys.push(request.headers.authorization);
    request.resume().on('end', () => response.end('{}'));
  });
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void gateway.close());
  const { cacheblame, folder } = user({
    'own/settings.py': 'KEY = "Bearer dummy"\n',
    'agent.py': `import os, urllib.request, settings
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
body = b'{"model": "m", "messages": [{"role": "user", "content": "Hello"}]}'
urllib.request.urlopen(urllib.request.Request(url, body, {"authorization": settings.KEY})).read()
`,
  });
  const env = { OpenAI_Base_URL: `http://127.0.0.1:${gateway.address().port}/v1`, PythonPath: `${folder}\\own` };
  const { stderr } = await cacheblame(['run', '--proxy', '--', 'python', 'agent.py'], { env });
  expect(stderr).toContain('Captured 1 turn');
  expect(keys).toEqual(['Bearer dummy']);
});

test('the brief’s last line runs in cmd.exe', async () => {
  const { cacheblame, run, log } = user({ 'agent.mjs': SCRIPT });
  await cacheblame(['run', '--offline', '--out', log, '--', 'node', 'agent.mjs']);
  const { stdout } = await cacheblame(['brief', log]);
  const line = stdout.split('\n').findLast((one) => one.includes(' verify '));
  const verified = await run(['cmd', '/s', '/c', `"${line} --json"`], { isVerbatim: true });
  expect([verified.code, JSON.parse(verified.stdout).runs]).toEqual([1, 1]);
});

test('what an agent writes to a tool is not recorded as the user’s input', async () => {
  const { cacheblame, log, base } = user({
    'tool.mjs': 'for await (const chunk of process.stdin) process.stdout.write(chunk);',
    'agent.mjs': `import { execSync } from 'node:child_process';
execSync('node tool.mjs', { input: 'list the tools\\n' });
${SCRIPT}`,
  });
  const { stderr } = await cacheblame(['run', '--offline', '--out', log, '--', 'node', 'agent.mjs']);
  expect(stderr).toContain('Captured 3 turns');
  expect(readFileSync(join(base, 'capture.jsonl'), 'utf8')).not.toContain('"kind":"typed"');
});
