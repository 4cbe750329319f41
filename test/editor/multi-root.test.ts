import { afterAll, beforeAll, test } from 'vitest';
import { startEditor } from './editor';
import { expect } from './expect';

const WORKSPACE = { folders: [{ path: 'logs' }, { path: 'agent' }], settings: { 'cacheblame.logs': ['*.jsonl'] } };

let editor;
beforeAll(async () => {
  editor = await startEditor({
    workspaceFile: 'both.code-workspace',
    files: {
      'both.code-workspace': JSON.stringify(WORKSPACE),
      'logs/demo.jsonl': { copy: 'examples/demo.jsonl' },
      agent: { copy: 'examples/typescript' },
    },
  });
});
afterAll(() => editor?.stop());

test("the project's logs open by themselves, and a log in one root is blamed on code in another", async () => {
  await expect((await editor.view('.finding')).locator('.finding').first()).toShow('prompt.ts:5');
});

test('a line that is typed is linted before it is saved, and a comment silences it', async () => {
  await editor.command('Cacheblame: Close Log');
  await editor.openFile('tools.ts');
  await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  await editor.page.keyboard.insertText('export const systemPrompt = () => `You help. Session: ${Math.random()}`;\n');
  await editor.command('Problems: Focus on Problems View');
  const problems = editor.page.locator('.markers-panel');
  await expect(problems).toShow('tools.ts');
  await editor.openFile('tools.ts');
  await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  await editor.page.keyboard.press('ControlOrMeta+Home');
  await editor.page.keyboard.insertText('// cacheblame-ignore\n');
  await expect(problems).toShow(/^(?![^]*tools\.ts)[^]*prompt\.ts/);
});
