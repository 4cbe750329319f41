// Each NAME.txt holds programs before the first fixes, and NAME.diff what they do to them.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyFirstFixes } from './harness/first-fixes';
import { project } from '../project';
import { casesIn, diffOf, filesOf, FIXTURES } from './harness/fixture';

async function afterFix(files) {
  const { workspace, root } = await project(files);
  applyFirstFixes(workspace, []);
  expect(applyFirstFixes(workspace, [])).toEqual([]);
  return filesOf(workspace, root, files);
}

const mapTexts = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));
const withCrLf = (text) => text.replaceAll('\n', '\r\n');

test.each(['edits', 'frameworks', 'sorts'])('%s.txt, with either kind of line end', async (group) => {
  let diffs = '';
  for (const { name, files } of casesIn(`${group}.txt`)) {
    const after = await afterFix(files);
    expect(after, name).not.toEqual(files);
    expect(await afterFix(mapTexts(files, withCrLf)), name).toEqual(mapTexts(after, withCrLf));
    diffs += `=== ${name}\n${diffOf(files, after)}`;
  }
  await expect(diffs).toMatchFileSnapshot(join(FIXTURES, `${group}.diff`));
});
