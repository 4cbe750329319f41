// Runs the commands in each guide's `console` blocks, and holds the output to what the guide shows.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from './capture/harness';
import { cacheblame } from './cli/product';
import { link } from './links';

/** A time of day, in which a diff may have put brackets. */
const CLOCK = /\d{4}-\d\d-\d\dT[\d:.[\]]+Z/g;

function stepsOf(page) {
  const text = readFileSync(join('docs', page), 'utf8');
  const lines = [...text.matchAll(/^```console\n([^]*?)^```/gm)].flatMap(([, block]) => block.trimEnd().split('\n'));
  const steps = [];
  for (const line of lines) {
    if (line.startsWith('$ ')) {
      const [command, code = 0] = line.slice(2).split(/ +# exits /);
      steps.push({ words: command.split(' '), code: Number(code), shown: [] });
    } else {
      steps.at(-1).shown.push(line);
    }
  }
  return steps;
}

/** The shown lines follow each other in the output. `…` stands for any text, and alone on a line for any lines. */
function patternOf(shown) {
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = shown.map((line) => {
    return line === '…' ? '(.*\n)*' : `${line.replace(CLOCK, '').split('…').map(escaped).join('.*')} *\n`;
  });
  return new RegExp(`^${lines.join('')}`, 'm');
}

const guides = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .filter((page) => stepsOf(page).length > 0);

test('the manual has its four guides', () => {
  expect(guides).toEqual(['coding-agent-bill.md', 'find-and-fix.md', 'keep-it-fixed.md', 'local-models.md']);
});

test.for(guides)('%s shows what its commands print', { timeout: 300_000 }, async (page) => {
  const folder = tempFolder();
  cpSync('examples', join(folder, 'examples'), { recursive: true });
  link(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  for (const { words, code, shown } of stepsOf(page)) {
    const [program, ...args] = words;
    if (program === 'cp') {
      cpSync(join(folder, args.at(-2)), join(folder, args.at(-1)), { recursive: true });
      continue;
    }
    expect(program).toBe('cacheblame');
    const result = await cacheblame(folder, args);
    const output = `${result.stdout}${result.stderr}`.replaceAll('\r\n', '\n').replace(CLOCK, '');
    expect(result.code, output).toBe(code);
    expect(output, words.join(' ')).toMatch(patternOf(shown));
  }
});
