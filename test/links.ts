import { lstatSync, symlinkSync } from 'node:fs';
import { TestRunner } from 'vitest';

/** Makes a link, or skips the test where it cannot. Windows links a file only with a privilege, and Wine 8 nothing. */
export function link(target, path, kind: 'file' | 'junction') {
  try {
    symlinkSync(target, path, kind);
    lstatSync(path);
  } catch (error) {
    if (process.platform !== 'win32') throw error;
    TestRunner.getCurrentTest().context.skip(`This system makes no ${kind} link: ${error.code}`);
  }
}
