import { afterAll, beforeAll, test } from 'vitest';
import { startEditor } from './editor';
import { expect } from './expect';

let editor;
beforeAll(async () => {
  editor = await startEditor({ files: { 'agent.py': '' }, settings: { 'chat.disableAIFeatures': false } });
});
afterAll(() => editor?.stop());

test('the editor lists the MCP server, starts it and finds its tools', async () => {
  await editor.command('MCP: List Servers');
  await editor.pick('Cacheblame (shop)');
  await editor.pick('Start Server');
  await expect(editor.page.locator('.part.panel')).toShow(/Discovered\s5\stools/);
});
