import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lockChanges, lockOf, parseLock } from '../../../src/core/gate/lock';
import { claude, conversation, history, RULES, sessionOf, tool, TOOLS } from '../builder';

const turnsOf = (items) => sessionOf(items).turns();
const lock = lockOf(turnsOf(conversation(2)));
const messagesFor = (change) =>
  lockChanges(lock, turnsOf(conversation(2, () => change))).unlocked.map(({ message }) => message);

test('a lock written by the first release still matches its agent', () => {
  const stored = parseLock(JSON.parse(readFileSync('test/core/gate/fixtures/version-1.lock.json', 'utf8')));
  const request = {
    model: 'claude-sonnet-4-6',
    max_tokens: 1,
    tools: [{ name: 'ping', description: 'Pings.', input_schema: { type: 'object', properties: {} } }],
    system: 'Be brief.',
    messages: [{ role: 'user', content: 'Hello' }],
  };
  expect(lockOf(turnsOf([request]))).toEqual(stored);
});

test('other questions, breakpoints and deferred tools are the same prefix', () => {
  const tools = [...TOOLS, tool('rare', { defer_loading: true })];
  expect(lockChanges(lock, turnsOf([claude({ messages: history(2, 'boot'), mark: {}, tools })]))).toEqual({
    unlocked: [],
    unused: 0,
  });
});

test.each([
  [{ system: `${RULES}\nBe kind.` }, /^Turn 1 sends a system prompt that is not locked \([0-9a-f]{12}\)\.$/],
  [{ tools: [...TOOLS.slice(1), tool('deploy')] }, /tool deploy added; tool find_order removed/],
  [{ tools: TOOLS.with(1, tool('refund', { description: 'Pays back.' })) }, /tool refund edited/],
  [{ tools: TOOLS.toReversed() }, /in another order/],
])('a new prefix is named once, with what differs', (change, message) => {
  expect(messagesFor(change)).toEqual([expect.stringMatching(message)]);
});

test('does not depend on the order of requests, and holds no prompt text', () => {
  const requests = [claude(), claude({ system: 'You audit ledgers.', tools: [] })];
  const [forwards, backwards] = [requests, requests.toReversed()].map((log) => lockOf(turnsOf(log)));
  expect(forwards).toEqual(backwards);
  expect(forwards.prefixes).toHaveLength(2);
  expect(JSON.stringify(forwards)).not.toMatch(/ledgers|shop/);
});

test('refuses what it cannot check', () => {
  expect(() => parseLock({ lockfileVersion: 3 })).toThrow('not a Cacheblame lock');
  expect(() => parseLock({ cacheblameLock: 1, prefixes: [{}] })).toThrow('not a Cacheblame lock');
  expect(() => parseLock({ cacheblameLock: 2 })).toThrow('newer');
  expect(() => lockOf(turnsOf([{ request: claude(), missing: ['tools', 'system'] }]))).toThrow('neither');
});
