import { afterAll, beforeAll, test } from 'vitest';
import { startEditor } from './editor';
import { expect } from './expect';

let editor;
beforeAll(async () => {
  editor = await startEditor();
});
afterAll(() => editor?.stop());

test("the extension's page has no dead link or picture, and a link leads into the manual", async () => {
  await editor.page.locator('.activitybar a[aria-label^="Extensions"]').click();
  await editor.page.locator('.extension-list-item', { hasText: 'Cacheblame' }).first().click();
  const readme = await editor.view('h1:has-text("Cacheblame")');
  await editor.shot('readme');
  const dead = await readme.evaluate(() => {
    const leads = (href) => /^https?:/.test(href) || document.getElementById(href?.slice(1));
    const links = [...document.querySelectorAll('a:not([id])')].filter((link) => !leads(link.getAttribute('href')));
    return [...links, ...[...document.images].filter((image) => !image.naturalWidth)].map(({ outerHTML }) => outerHTML);
  });
  expect(dead).toEqual([]);

  await readme.getByRole('link', { name: 'Privacy', exact: true }).click();
  const top = () =>
    readme.evaluate(() => Math.abs(document.getElementById('manual-privacy').getBoundingClientRect().top));
  await expect.poll(top).toBeLessThan(100);
});
