// Each case names the first edit that it gets with no run, and those that it must not get. One with none has `advice`.
import { expect, test } from 'vitest';
import { moveToReminder } from '../../../src/source/fixes/reminder/fix';
import { casesIn } from './harness/fixture';
import { marked } from './harness/marked';

test.each(casesIn('limits.txt'))('$name', async ({ files, first, never = '', advice }) => {
  const { workspace, site } = await marked(files, 'dynamic-value');
  const remedies = moveToReminder(workspace, site);
  const ids = remedies.fixes.map(({ id }) => id);
  expect(ids[0]).toBe(first);
  expect(ids.filter((id) => never.split(', ').includes(id))).toEqual([]);
  if (!first) expect(remedies.advice.reason).toContain(advice);
});
