import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const PAGES = [
  'README.md',
  'ARCHITECTURE.md',
  'CONTRIBUTING.md',
  'SECURITY.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '');

function anchorsOf(page) {
  const titles = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) => title.toLowerCase());
  return titles.map((title) => title.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

test('every link in the manual leads to a page and a heading', () => {
  const dead = [];
  for (const page of PAGES) {
    for (const [link, file, anchor] of proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      if (!existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))) dead.push(`${page} ${link}`);
    }
  }
  expect(dead).toEqual([]);
});
