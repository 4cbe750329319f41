// Writes the README that the editor shows on the extension's page. That page follows only links to the web and to its own
// headings, and loads only pictures from the web. So the manual is appended, and the walkthrough has the pictures.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';

const FENCED = /(^```[^]*?^```)/m;
const PICTURE = /!\[[^\]]*\]\((?!https:)[^)]*\)/g;
const LINK = /\[([^\]]+)\]\((?!https?:)([^)#]*)#?([^)]*)\)/g;
const HEADING = /^(#+) (.*)$/gm;

const TOUR = 'To see it at work, run **Welcome: Open Walkthrough** and choose Cacheblame.';

const readme = await readFile('README.md', 'utf8');
const pages = (await readdir('docs')).sort((a, b) => readme.lastIndexOf(`docs/${a}`) - readme.lastIndexOf(`docs/${b}`));

function anchorOf(page, heading = '') {
  const slug = heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
  return `manual-${basename(page, '.md')}${slug && `-${slug}`}`;
}

function withinPage(page, text) {
  const link = (_, words, file, heading) =>
    !file || pages.includes(basename(file)) ? `[${words}](#${anchorOf(file || page, heading)})` : words;
  const heading = (_, level, title) => `${level} <a id="${anchorOf(page, level === '#' ? '' : title)}"></a>${title}`;
  const parts = text.split(FENCED);
  return parts
    .map((part, i) => (i % 2 ? part : part.replace(PICTURE, TOUR).replace(LINK, link).replace(HEADING, heading)))
    .join('');
}

const manual = await Promise.all(pages.map(async (page) => withinPage(page, await readFile(`docs/${page}`, 'utf8'))));
await writeFile('dist/README.md', [withinPage('README.md', readme), ...manual].join('\n'));
