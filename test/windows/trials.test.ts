import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { KEYBOARD, MARKED, place, QUESTIONS, SERVER } from '../trial/programs';
import { user } from './machine';

const PATIENCE = { timeout: 200_000, interval: 100 };

const PYTHON_KEYBOARD = `import json, os, sys, urllib.request

assert "ELECTRON_RUN_AS_NODE" not in os.environ
RULES = "Answer questions about the harbour ferry, briefly. " * 300
history = []
for line in sys.stdin:
    history.append({"role": "user", "content": line.strip()})
    body = {"model": "claude-sonnet-4-6", "max_tokens": 50, "system": RULES, "messages": history}
    request = urllib.request.Request("https://api.anthropic.com/v1/messages", json.dumps(body).encode())
    history.append({"role": "assistant", "content": json.load(urllib.request.urlopen(request))["content"][0]["text"]})
    print("⛴", history[-1]["content"])
`;

const typed = (lines) => lines.map((line) => `${line}\r\n`).join('');

function edit({ project }, name, from, to) {
  const file = join(project, name);
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
}

test('fix proves an edit on a keyboard agent, keeps CRLF, and leaves the home folder alone', async () => {
  const agent = user({ 'agent.mjs': KEYBOARD });
  const { cacheblame, log, read } = agent;
  await cacheblame(['run', '--offline', '--out', log, '--', 'node', 'agent.mjs'], { input: typed(QUESTIONS) });
  const history = read('../ferry-history.json');

  const { code, stdout, stderr } = await cacheblame(['fix', log, '--yes']);
  expect(code, stderr + stdout).toBe(0);
  expect(read('model.mjs')).toContain('cache_control');
  expect(read('model.mjs')).not.toMatch(/(?<!\r)\n/);
  expect(read('../ferry-history.json')).toBe(history);
  expect(agent.leftovers()).toEqual([]);
});

test('verify replays a Python agent whose input and output no code page can hold', async () => {
  const agent = user({ 'agent.py': PYTHON_KEYBOARD });
  const { cacheblame, log } = agent;
  // As a console does, this gives Python Unicode.
  const recording = { input: typed(['第一班渡轮几点开？', ...QUESTIONS]), env: { PYTHONUTF8: '1' } };
  await cacheblame(['run', '--offline', '--out', log, '--', 'python', 'agent.py'], recording);
  edit(agent, 'agent.py', '"max_tokens": 50,', '"max_tokens": 50, "cache_control": {"type": "ephemeral"},');

  // The editor's threads have this variable.
  const { stdout } = await cacheblame(['verify', log, '--yes', '--json'], { env: { ELECTRON_RUN_AS_NODE: '1' } });
  expect(JSON.parse(stdout)).toMatchObject({ state: 'proven' });
});

test('verify replays a server that a batch file starts, and ends it', async () => {
  const note = 'appendFileSync(process.env.SERVERS, `${process.pid} ${server.address().port}\\n`)';
  const agent = user({
    'serve.cmd': '@node server.mjs\n',
    'server.mjs': `import { appendFileSync } from 'node:fs';\n${SERVER}server.on('listening', () => ${note});\n`,
  });
  const { cacheblame, run, log, base } = agent;
  // It lies outside all that a trial copies.
  const file = join(base, 'servers.txt');
  const env = { SERVERS: agent.onWindows(file) };
  const servers = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);
  const ask = (port, question) =>
    fetch(`http://127.0.0.1:${port}/ask`, { method: 'POST', body: JSON.stringify({ question }) });

  const recording = cacheblame(['run', '--offline', '--out', log, '--', 'serve'], { env });
  const ending = await Promise.race([recording, vi.waitUntil(() => servers().length > 0, PATIENCE)]);
  expect(servers(), ending.stderr).toHaveLength(1);
  const [id, port] = servers()[0].split(' ');
  for (const question of QUESTIONS) await (await ask(port, question)).text();
  const inputs = () => new Set(readFileSync(join(base, 'capture.jsonl'), 'utf8').match(/^\{"id":"input-[^"]*/gm));
  await vi.waitUntil(() => inputs().size === QUESTIONS.length, PATIENCE);
  await run(['taskkill', '/f', '/pid', id]);
  await recording;
  edit(agent, 'model.mjs', 'max_tokens: 50,', MARKED);

  const { stdout } = await cacheblame(['verify', log, '--yes', '--json'], { env });
  expect(JSON.parse(stdout)).toMatchObject({ state: 'proven' });
  const [, trialPort] = servers()[1].split(' ');
  await expect(ask(trialPort, 'Are you still there?')).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
  expect(agent.leftovers()).toEqual([]);
});

test('a regression test from Windows names no path of it, and runs there and here', async () => {
  const agent = user({ 'src/agent.mjs': KEYBOARD.replace('./model.mjs', '../model.mjs') });
  const { cacheblame, log, folder, project } = agent;
  // VS Code spells a drive in lower case, and its terminals then do too.
  const recording = { cwd: folder[0].toLowerCase() + folder.slice(1), input: typed(QUESTIONS) };
  await cacheblame(['run', '--offline', '--out', log, '--', 'node.exe', 'src\\agent.mjs'], recording);
  await cacheblame(['add-test', log, '--install', 'git+https://example.invalid/cacheblame.git#v1']);
  const file = join('cacheblame-tests', 'no-breakpoint.json');
  const { command, codeFiles } = JSON.parse(agent.read(file));
  expect(command).toEqual(['node', 'src/agent.mjs']);
  expect(codeFiles).toEqual(['{project}/model.mjs', '{project}/src/agent.mjs']);

  const failing = await cacheblame(['test', '--yes']);
  expect(failing, failing.stderr).toMatchObject({ code: 1, stdout: expect.stringContaining('file=model.mjs') });
  edit(agent, 'model.mjs', 'max_tokens: 50,', MARKED);
  expect(await place({}).cacheblame(['test', join(project, file), '--yes'])).toMatchObject({ code: 0 });
});
