import { afterAll, beforeAll, test } from 'vitest';
import { startEditor } from './editor';
import { expect } from './expect';
import { clickTurn } from './sidebar';

const WEB_PAGE = '{% for message in messages %}{% if loop.last %}<p>{{ message }}</p>{% endif %}{% endfor %}';

let editor;
beforeAll(async () => {
  editor = await startEditor({
    files: {
      'log.jsonl': { copy: 'examples/local-model/log.jsonl' },
      'chat_template.jinja': { copy: 'examples/local-model/chat_template.jinja' },
      'page.jinja': WEB_PAGE,
    },
    settings: { 'cacheblame.template': 'chat_template.jinja' },
  });
});
afterAll(() => editor?.stop());

test('the rendered diff leads to the line of the template, whose diagnostic offers an edit', async () => {
  const { page } = editor;
  await editor.openFile('page.jinja');
  await editor.openLog('log.jsonl');
  await clickTurn(editor, 3);
  const diff = await editor.view('.headline');
  await expect(diff.locator('.headline')).toShow('Line 10 of the chat template');
  await diff.getByRole('button', { name: 'Rendered' }).click();
  await expect(diff.locator('.rendered .side.before')).toShow('The ledger should name the bench.');
  await editor.shot('template-rendered');

  await diff.locator('.rendered').getByText('chat_template.jinja:10').click();
  await expect(page.locator('.statusbar')).toShow('Ln 10');
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
  // The web page is open too, and has no problem.
  await page.locator('.statusbar [aria-label="Warnings: 1"]').first().waitFor();
  await (await editor.quickFixes()).getByText('Edit the template').click({ force: true });
  await expect(page.locator('.monaco-dialog-box')).toShow('can change the answers');
  await editor.shot('template-edit');
  await page.getByRole('button', { name: 'Edit This File' }).click();
  await expect(page.locator('.editor-instance .view-lines')).toShow('if message.reasoning_content %}');
  await page.locator('.statusbar [aria-label="No Problems"]').first().waitFor();
});
