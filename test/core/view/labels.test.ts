import { expect, test } from 'vitest';
import { withIsolatedQuotes } from '../../../src/core/view/labels';

test('only a right-to-left quote is isolated, and a prompt cannot end the isolation', () => {
  expect(withIsolatedQuotes('“שלום” became “hello”')).toBe('\u2068“שלום”\u2069 became “hello”');
  expect(withIsolatedQuotes('“שלום\u2069”')).toBe('\u2068“שלום‹U+2069›”\u2069');
});
