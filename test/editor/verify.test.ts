import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { startOfflineProvider } from '../../src/capture/offline/provider';
import { CLOCK_LINE, KEYBOARD_AGENT, LOCKED_SERVER_AGENT, PASSWORD, QUESTIONS, SERVER_AGENT } from './agents';
import { press, startEditor } from './editor';
import { expect } from './expect';
import { chooseOnFinding, openFinding, turnRow } from './sidebar';

let editor, provider;
beforeAll(async () => {
  provider = await startOfflineProvider();
  editor = await startEditor({
    env: { ANTHROPIC_API_KEY: 'sk-dummy-0123456789abcdef', ANTHROPIC_BASE_URL: provider.origin },
    files: { 'keyboard.mjs': KEYBOARD_AGENT },
    prepare: ({ workspace }) => symlinkSync(resolve('node_modules'), join(workspace, 'node_modules')),
  });
});
afterAll(() => Promise.all([editor?.stop(), provider?.stop()]));

const path = (name) => join(editor.workspace, name);
const source = (name) => readFileSync(path(name), 'utf8');
const finding = () => openFinding(editor);

async function consent() {
  await editor.command('Cacheblame: Try on Your Agent');
  return editor.view('.verify .consent');
}

async function verdictOn(text) {
  writeFileSync(path('keyboard.mjs'), text);
  const panel = await consent();
  await press(panel, 'Run Once');
  return panel;
}

async function askQuestions() {
  for (const [index, question] of QUESTIONS.entries()) {
    await expect(editor.terminal()).toShow(new RegExp(`(you>[^]*){${index + 1}}`));
    await editor.typeInTerminal(question);
  }
}

/** The server runs on, and so keeps its port. */
async function captureServer(text, fields = {}) {
  await editor.command('Terminal: Kill All Terminals');
  await editor.command('Cacheblame: Stop Capture');
  writeFileSync(path('server.mjs'), text);
  await editor.command('Cacheblame: Open Capture Terminal');
  await editor.typeInTerminal(`"${process.execPath}" server.mjs`);
  await expect(editor.terminal()).toShow(/port \d+\./);
  const [, port] = /port.(\d+)\./.exec(await editor.terminal().textContent());
  for (const message of QUESTIONS) {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
    await (
      await fetch(`http://127.0.0.1:${port}/chat`, { ...request, body: JSON.stringify({ message, ...fields }) })
    ).json();
  }
  await expect(await finding()).toShow(`2 turns · server.mjs:${CLOCK_LINE}`);
}

/** Takes the first action of the light bulb, and gives the panel with the verdict on it. */
async function provePlainReminder(name) {
  await editor.quickFix(`${name}:${CLOCK_LINE}:64`, /\w/);
  const chooser = await editor.view('.choice');
  await press(chooser, 'Apply Untried');
  await expect(chooser.locator('.banner')).toShow('Applied untried');
  expect(source(name)).toMatch(/<system-reminder>Current time.*\n.*role: 'user', content: .*question/);
  await expect(await finding()).toShow('applied untried');
  await press(chooser, 'Try on Your Agent');
  const panel = await editor.view('.verify .consent');
  await expect(panel.locator('.commands')).toShow(new RegExp(`${name}.*in a copy of .*shop`, 's'));
  await press(panel, 'Run Once');
  await expect(panel.locator('.verdict')).toShow(/Proven2 misses became 0/);
  await expect(await finding()).toShow('proven on your agent');
  return panel;
}

test('a finding gives a brief for a coding agent', async () => {
  await editor.command('Cacheblame: Open Capture Terminal');
  await editor.typeInTerminal(`"${process.execPath}" keyboard.mjs`);
  await askQuestions();
  await turnRow(editor, 3);
  await editor.page.keyboard.press('Control+d');
  await expect(await finding()).toShow(`keyboard.mjs:${CLOCK_LINE}`);
  await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await chooseOnFinding(editor, 'Fix with a Coding Agent');
  await editor.pick('Copy it');
  await editor.notification('on the clipboard').waitFor();
  expect(await editor.page.evaluate(() => navigator.clipboard.readText())).toMatch(/keyboard\.mjs:13.*## Verify/s);
});

test('nothing runs before consent, and Stop ends a run', async () => {
  const started = join(editor.home, '..', 'started');
  const hanging = `(await import('node:fs')).writeFileSync(${JSON.stringify(started)}, String(process.pid));
await new Promise((done) => setTimeout(done, 600_000));\n`;
  writeFileSync(path('keyboard.mjs'), hanging + KEYBOARD_AGENT);
  const panel = await consent();
  await editor.page.keyboard.press('Enter');
  await editor.shot('verify-consent');
  await press(panel, 'Cancel');
  await expect(panel.locator('.verify')).toShow('has not been tried');
  expect(existsSync(started)).toBe(false);

  await press(panel, 'Try on Your Agent');
  await press(panel, 'Run Once');
  await expect.poll(() => existsSync(started), { timeout: 60_000 }).toBe(true);
  await press(panel, 'Stop');
  await expect(panel.locator('.verify')).toShow('has not been tried');
  expect(() => process.kill(Number(readFileSync(started, 'utf8')), 0)).toThrow('ESRCH');
});

test('a deleted clock loses text, which the user can accept', async () => {
  const panel = await verdictOn(KEYBOARD_AGENT.replace(/Current time: \$\{.*?\}\\n/, ''));
  await expect(panel.locator('.verify')).toShow(/Loses text.*no longer gets\s*Current time/s);
  await expect(await finding()).toShow('failed its trial');
  await editor.shot('verify-missing');
  await press(panel, 'Accept the Loss');
  await press(panel, 'Run Once');
  await expect(panel.locator('.verdict')).toShow('Proven, but loses text');
});

test('a crash after the last reply is no proof, and the user can ask the questions by hand', async () => {
  const withoutClock = KEYBOARD_AGENT.replace(/Current time: \$\{.*?\}\\n/, '');
  const crash = "if (history.length === 6) throw new Error('Late crash');\n  return reply";
  const panel = await verdictOn(withoutClock.replace('return reply', crash));
  await expect(panel.locator('.verdict')).toShow('Crashed');
  await editor.shot('verify-crashed');
  expect(await (await finding()).textContent()).not.toMatch(/proven|Fixed/);

  writeFileSync(path('keyboard.mjs'), KEYBOARD_AGENT);
  await press(panel, 'Try Again');
  await panel.getByText('Send the Questions Myself').click();
  await expect(panel.locator('.consent')).toShow('You send the questions');
  await press(panel, 'Run Once');
  await expect(panel.locator('.questions')).toShow(new RegExp(QUESTIONS.join('.*').replaceAll('?', '\\?'), 's'));
  await expect(editor.terminal()).toShow(/^\s*you>\s*$/);
  await editor.typeInTerminal(QUESTIONS[0]);
  await expect(panel.locator('.questions li').first()).toShow('sent');
  expect(await panel.locator('.questions li').last().textContent()).not.toContain('sent');
  await editor.shot('verify-by-hand');
  for (const question of QUESTIONS.slice(1)) await editor.typeInTerminal(question);
  await expect(panel.locator('.verdict')).toShow('Still misses');
});

test('the light bulb’s plain reminder is proven on a keyboard agent, with no typing', async () => {
  await editor.command('View: Close All Editors');
  await provePlainReminder('keyboard.mjs');
  await editor.shot('verify-proof');
});

test('a driver and a build command are shown before they run', async () => {
  const panel = await editor.view('.verdict');
  await press(panel, 'Try Again');
  await panel.getByText('Use a Driver…').click();
  await editor.answer('drives your agent', `"${process.execPath}" keyboard.mjs < questions.txt`);
  await expect(panel.locator('.consent')).toShow('the driver that you gave');
  await panel.getByText('Add Build Command…').click();
  await editor.answer('builds your agent', `printf '${QUESTIONS.join('\\n')}\\n' > questions.txt`);
  await expect(panel.locator('.commands')).toShow(/< questions\.txt.*printf.*before each run/s);
  await press(panel, 'Run Once');
  await expect(panel.locator('.verdict')).toShow('Proven');
  expect(existsSync(path('questions.txt'))).toBe(false);
});

test('and on a server', async () => {
  await editor.command('View: Close All Editors');
  await captureServer(SERVER_AGENT);
  await editor.command('Preferences: Toggle between Light/Dark Themes');
  await provePlainReminder('server.mjs');
  await editor.shot('verify-server');
});

test('a password that the capture withheld is asked for, and lets the trial in', async () => {
  await editor.command('View: Close All Editors');
  await captureServer(LOCKED_SERVER_AGENT, { password: PASSWORD });
  const panel = await consent();
  await expect(panel.locator('.consent')).toShow(/asked for what the capture withheld.*PASSWORD/s);
  await press(panel, 'Run Once');
  await editor.answer('The capture does not hold', PASSWORD);
  await expect(panel.locator('.verdict')).toShow('Still misses');
});
