// An agent with its URL in code, captured from the terminal and from F5, across reloads.
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { startOfflineProvider } from '../../src/capture/offline/provider';
import { startEditor } from './editor';
import { expect } from './expect';
import { clickTurn, turnCount } from './sidebar';

const { PYTHON, PYTHON_EXTENSION } = process.env;
const NODE = `"${process.execPath}"`;

const agent = (url) => `import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import OpenAI from 'openai';

const client = new OpenAI({ baseURL: '${url}/v1', apiKey: 'dummy', maxRetries: 0 });
const messages = [];
for await (const content of process.argv[2] ? [process.argv[2]] : createInterface({ input: process.stdin })) {
  messages.push({ role: 'user', content });
  const { choices } = await client.chat.completions.create({ model: 'gpt-5.2', messages });
  messages.push(choices[0].message);
  appendFileSync('answered', \`\${content} \${globalThis.own}\\n\`);
}
`;
const pythonAgent = (url) => `import openai
import own

client = openai.OpenAI(base_url="${url}/v1", api_key="dummy")
client.responses.create(model="gpt-5.2", input="From Python")
`;
const UNHOOKED = `const body = '{"model":"gpt-5.2","input":"Through the proxy"}';
const { status } = await fetch(process.env.OPENAI_BASE_URL + '/responses', { method: 'POST', body });
console.log(process.argv[2], 'got', status, process.env.ANTHROPIC_BASE_URL);`;

let editor, provider;
beforeAll(async () => {
  provider = await startOfflineProvider();
  const launch = { request: 'launch', cwd: '${workspaceFolder}' };
  const configurations = [
    {
      ...launch,
      type: 'node',
      name: 'Node agent',
      program: 'agent.mjs',
      args: ['Debugged'],
      runtimeExecutable: process.execPath,
      env: { NODE_OPTIONS: '--require ./own.cjs' },
    },
    {
      ...launch,
      type: 'python',
      name: 'Python agent',
      program: 'agent.py',
      python: PYTHON,
      console: 'internalConsole',
    },
  ];
  editor = await startEditor({
    env: { OPENAI_BASE_URL: `${provider.origin}/v1` },
    settings: {
      'debug.openDebug': 'neverOpen',
      'debug.internalConsoleOptions': 'neverOpen',
      'python.languageServer': 'None',
      'python.defaultInterpreterPath': PYTHON,
      'python.terminal.activateEnvironment': false,
      'python.experiments.enabled': false,
    },
    files: {
      'agent.mjs': agent(provider.origin),
      'own.cjs': 'globalThis.own = "own";',
      'unhooked.mjs': UNHOOKED,
      'agent.py': pythonAgent(provider.origin),
      'lib/own.py': '',
      '.env': 'ANTHROPIC_BASE_URL=https://gateway.invalid\nPYTHONPATH=lib\n',
      '.vscode/launch.json': JSON.stringify({ version: '0.2.0', configurations }),
    },
    prepare({ root, workspace, write }) {
      symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
      write(join(workspace, '..', 'other', 'README.md'), 'Another project.');
      if (PYTHON_EXTENSION) write(join(root, 'extensions', basename(PYTHON_EXTENSION)), { copy: PYTHON_EXTENSION });
    },
  });
});
afterAll(() => Promise.all([editor?.stop(), provider?.stop()]));

const answered = () => {
  const file = join(editor.workspace, 'answered');
  return expect.poll(() => (existsSync(file) ? readFileSync(file, 'utf8') : ''), { timeout: 30_000 });
};
const title = () => editor.page.locator('.part.sidebar .composite.title');

async function expectTurns(count) {
  await editor.showSidebar();
  await expect(await turnCount(editor)).toShow(new RegExp(`^${count}$`));
}

async function type(line) {
  await editor.command('Terminal: Focus on Terminal View');
  await editor.typeInTerminal(line);
}

async function reload() {
  await Promise.all([editor.page.waitForEvent('load'), editor.command('Developer: Reload Window')]);
  await editor.showSidebar();
  await expect(title()).toShow(/Live capture/i);
}

async function debug(name) {
  await editor.command('Debug: Select and Start Debugging');
  await editor.pick(name);
}

test('the terminal captures the agent, and the diff leads to the line that sent the turn', async () => {
  await editor.command('Cacheblame: Open Capture Terminal');
  await editor.typeInTerminal(`${NODE} agent.mjs`);
  await type('Where is my bike?');
  await expectTurns(1);
  await clickTurn(editor, 1);
  const link = (await editor.view('.sender')).getByText('agent.mjs:9');
  await editor.shot('sent-from');
  await link.click();
  await expect(editor.page.locator('.statusbar')).toShow('Ln 9');
});

test('F5 captures it too, and keeps its NODE_OPTIONS', async () => {
  await editor.page.keyboard.press('F5');
  await answered().toContain('Debugged own');
  await expectTurns(2);
});

test('after a reload, the same agent and F5 record into the same capture', async () => {
  await reload();
  await type('After the reload');
  await expectTurns(3);
  await debug('Node agent');
  await expectTurns(4);
});

test('a stopped capture is not called live, and goes on when it is started', async () => {
  await editor.command('Cacheblame: Stop Capture');
  await expect(title()).toShow(/Stopped capture/i);
  await type('While stopped');
  await answered().toContain('While stopped');
  await editor.shot('stopped');
  await editor.command('Cacheblame: Start Capture');
  await expect(title()).toShow(/Live capture/i);
  await type('Started again');
  await answered().toContain('Started again');
  await expectTurns(5);
});

test('the proxy says where keys go, and its terminal works after a stop and after a reload', async () => {
  await editor.command('Cacheblame: Open Proxy Terminal');
  const dialog = editor.page.locator('.monaco-dialog-box');
  await expect(dialog).toShow('Relay requests to gateway.invalid?');
  await editor.page.getByRole('button', { name: 'Leave It Alone' }).click();
  await expect(dialog).toShow(`OpenAI requests and their key go to ${provider.origin}`);
  await editor.shot('proxy');
  await editor.page.getByRole('button', { name: 'Use Proxy' }).click();
  await editor.page.locator('.terminal-tabs-entry', { hasText: 'proxy' }).waitFor();

  await editor.command('Cacheblame: Stop Capture');
  await editor.command('Cacheblame: Start Capture');
  await expect(title()).toShow(/Live capture/i);
  await type(`NODE_OPTIONS= ${NODE} unhooked.mjs first`);
  await expect(editor.terminal()).toShow('first got 200 undefined');
  await reload();
  await type(`NODE_OPTIONS= ${NODE} unhooked.mjs second`);
  await expect(editor.terminal()).toShow('second got 200');
  await expectTurns(7);
});

test.skipIf(!PYTHON_EXTENSION)("debugpy captures a Python agent, and keeps its env file's PYTHONPATH", async () => {
  await debug('Python agent');
  await expectTurns(8);
  await clickTurn(editor, 8);
  await expect((await editor.view('.sender')).locator('.sender')).toShow('agent.py:5');
});

test('another window lists the capture, and cannot delete it', async () => {
  const other = await editor.openWindow(join(dirname(editor.workspace), 'other'));
  await other.command('Cacheblame: Manage Captures');
  await expect(other.page.locator('.quick-input-list')).toShow(
    /Where is my bike\?.*[78] turns · .*\d:\d\d.*recording in another window.*shop/s,
  );
  await other.shot('captures');
  await other.pick('Where is my bike?');
  await other.pick('Delete');
  await expect(other.notification('Another window')).toShow('Stop it there first');
  const folder = join(dirname(editor.workspace), 'data/User/globalStorage/cacheblame.cacheblame/captures');
  expect(readdirSync(folder).filter((name) => name.endsWith('.jsonl'))).toHaveLength(1);
});
