import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { shellLine } from '../../../src/core/base/format';

test.skipIf(process.platform === 'win32')('a shell reads each word of a command as it was', () => {
  const words = ['two words', "it's", '$(echo no)', '`echo no`', '*', '', 'a;b'];
  expect(execSync(shellLine(['printf', '%s|', ...words])).toString()).toBe(`${words.join('|')}|`);
});
