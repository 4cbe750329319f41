import { afterEach, expect } from 'vitest';
import { running, WAIT_MS } from './editor';

expect.extend({
  /** Waits until the element's text holds a string or matches a pattern. */
  async toShow(locator, wanted) {
    let text = '';
    for (const start = Date.now(); Date.now() - start < WAIT_MS; await locator.page().waitForTimeout(100)) {
      text = (await locator.allTextContents()).join('\n').replaceAll('\u00a0', ' ');
      if (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text))
        return { pass: true, message: () => '' };
    }
    return { pass: false, message: () => `Expected ${wanted} in: ${text.slice(0, 2000)}` };
  },
});

export { expect };

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail')
    await running.page?.screenshot({ path: `.editor-test/failed-${task.name.replace(/\W+/g, '-').slice(0, 40)}.png` });
});
