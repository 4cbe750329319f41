// Each case says what it gets: a `placement` that `--fix` applies, a `doubt` for the editor, or only `advice`.
import { expect, test } from 'vitest';
import { casesIn } from './harness/fixture';
import { fixed } from './harness/marked';

const cases = casesIn('limits.txt');

test.each(cases.filter(({ placement }) => placement))('the reminder is $placement where $name', async (each) => {
  const { fixes } = await fixed(each.files, 'dynamic-value');
  expect(fixes.map(({ placement, doubt }) => [placement, doubt])).toEqual([[each.placement, undefined]]);
});

test.each(cases.filter(({ doubt }) => doubt))('the user decides where $name', async ({ files, doubt }) => {
  const { fixes } = await fixed(files, 'dynamic-value');
  expect(fixes.map((fix) => fix.doubt)).toEqual([expect.stringContaining(doubt)]);
});

test.each(cases.filter(({ advice }) => advice))('there is no edit where $name', async (each) => {
  expect(await fixed(each.files, 'dynamic-value')).toMatchObject({
    fixes: [],
    advice: { reason: expect.stringContaining(each.advice) },
  });
});
