import { expect, test } from 'vitest';
import { remedies } from '../../../src/source/fixes/remedies';
import { casesIn } from './harness/fixture';
import { marked } from './harness/marked';

test.each(casesIn('refusals.txt'))('no reminder where $name', async ({ files, reason, lines }) => {
  const { workspace, site } = await marked(files, 'dynamic-value');
  const { fixes, advice } = remedies(workspace, site);
  expect(fixes).toEqual([]);
  expect(advice.reason).toContain(reason);
  if (lines === 'none') return expect(advice.code).toBeUndefined();
  expect(advice.code).toContain('<system-reminder>');
  expect(workspace.file(site.file).withText(advice.code).tree.hasError).toBe(false);
});
