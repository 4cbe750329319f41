import { relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { lint } from '../../src/source/lint/lint';
import { project } from './project';

type Files = string | Record<string, string>;

/** Source with no name is Python if it has no semicolon at the end of a line. */
export const filesOf = (files: Files) =>
  typeof files === 'string' ? { [/;( +\/\/.*)?$/m.test(files) ? 'agent.ts' : 'agent.py']: files } : files;

/** Lint must report exactly the lines that end in a comment such as `<- warning` or `<- info history-trimmed`. */
export function lints(cause: string, cases: Record<string, Files>) {
  test.each(Object.entries(cases))('%s', async (_, source) => {
    const files = filesOf(source);
    const expected = Object.entries(files).flatMap(([name, text]) =>
      text.split('\n').flatMap((line, index) => {
        const mark = /<- (hint|info|warning) ?([a-z-]*)$/.exec(line);
        return mark ? [`${name}:${index + 1} ${mark[1]} ${mark[2] || cause}`] : [];
      }),
    );
    const { workspace, root } = await project(files);
    const found = lint(workspace).map(
      (site) => `${relative(root, site.file).replaceAll(sep, '/')}:${site.line} ${site.severity} ${site.cause}`,
    );
    expect(found.sort()).toEqual(expected.sort());
  });
}
