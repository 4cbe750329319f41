import { expect, test } from 'vitest';
import { testAgents } from './harness/behaviour';
import { typeErrors } from './harness/typecheck';

const fixedFiles = testAgents('script');

test('the fixed agents type-check, with nothing left unused', () => {
  expect(fixedFiles).not.toEqual([]);
  expect(typeErrors(fixedFiles)).toEqual([]);
});
