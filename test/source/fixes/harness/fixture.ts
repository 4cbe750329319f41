// A fixture is a few `key: value` lines, then its files, each under a `--- path` line.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { createTwoFilesPatch } from 'diff';

export const FIXTURES = join(import.meta.dirname, '../fixtures');

export function parseFixture(text) {
  const [header, ...rest] = text.replaceAll('\r\n', '\n').split(/^--- (.+)\n/m);
  const settings = Object.fromEntries(Array.from(header.matchAll(/^(\w+): (.*)$/gm), ([, key, value]) => [key, value]));
  const files = Object.fromEntries(rest.flatMap((part, index) => (index % 2 ? [] : [[part, rest[index + 1]]])));
  return { ...settings, files };
}

export function agentFixtures(language) {
  return readdirSync(join(FIXTURES, 'agents'))
    .filter((file) => file.endsWith('.txt'))
    .map((file) => ({ name: file.slice(0, -4), ...parseFixture(readFileSync(join(FIXTURES, 'agents', file), 'utf8')) }))
    .filter(({ files }) => 'main.py' in files === (language === 'python'));
}

/** The files as a workspace now has them. */
export function filesOf(workspace, root, before) {
  const now = [...workspace.files(), ...workspace.helperFiles()].map(({ path, text }) => [
    relative(root, path).replaceAll(sep, '/'),
    text,
  ]);
  return { ...before, ...Object.fromEntries(now) };
}

/** A new file is only named. */
export function diffOf(before, after) {
  const patchOf = (path) =>
    path in before
      ? createTwoFilesPatch(path, path, before[path], after[path], '', '', { context: 1 })
      : `+++ ${path}\n`;
  return Object.keys(after)
    .filter((path) => before[path] !== after[path])
    .map(patchOf)
    .join('')
    .replace(/^(Index: .*|=+)\n|\t$/gm, '');
}

/** A file of several fixtures, each under a `=== name` line. */
export function casesIn(file) {
  return readFileSync(join(FIXTURES, file), 'utf8')
    .split(/^=== /m)
    .slice(1)
    .map((text) => ({ name: text.split('\n')[0].trim(), ...parseFixture(text) }));
}
