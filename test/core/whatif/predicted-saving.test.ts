// Each prediction is held against the traffic that the edited program would send.
import { expect, test } from 'vitest';
import { inputCost } from '../../../src/core/cache/cost';
import { predictedSaving } from '../../../src/core/whatif/predicted-saving';
import { chat, claude, conversation, history, marked, prose, RULES, sessionOf, text, MARK, user } from '../builder';
import { clock } from './figures';

const costOf = (requests) =>
  sessionOf(requests)
    .turns()
    .reduce((sum, { split, price }) => sum + inputCost(split, price), 0);

function predicted(requests, ...edits) {
  const session = sessionOf(requests);
  const findingOf = (cause) => session.findings().find((finding) => finding.cause === cause);
  return predictedSaving(
    session,
    edits.map(([cause, id]) => ({ finding: findingOf(cause), fix: { id } })),
  );
}

const windowed = (keep) => conversation(24, (turn) => ({ messages: history(turn).slice(-1 - keep(2 * turn - 2)) }));
const keyed = (key) => conversation(6, (turn) => ({ prompt_cache_key: key(turn) }), chat);
const timed = (line, rest = {}) => conversation(6, (turn) => ({ system: `${line(turn)}\n${RULES}`, ...rest }));
const questions = (system) =>
  conversation(6, (turn) => ({
    system: system(turn),
    messages: [user(prose(`topic ${'x'.repeat(turn)}`, 2))],
    mark: {},
  }));
const tailed = (place) =>
  conversation(
    6,
    (turn) => {
      const tail = user(`<system-reminder>${clock(turn)}</system-reminder>`);
      return { ...claude(), messages: place(history(turn), tail) };
    },
    (request) => request,
  );

test.each([
  ['step-window', 'history-trimmed', windowed(() => 12), windowed((length) => 12 + (length % 12))],
  ['step-window-within-limit', 'history-trimmed', windowed(() => 12), windowed((length) => 6 + ((length + 2) % 8))],
  ['stable-key', 'cache-key-changed', keyed((turn) => `key-${turn}`), keyed(() => 'key')],
  ['date-only', 'dynamic-value', timed(clock), timed(() => 'Current time: 2026-12-30')],
  ['once-per-conversation', 'dynamic-value', timed(clock), timed(() => clock(1))],
  [
    'split-prompt',
    'dynamic-value',
    questions((turn) => [{ ...text(`${clock(turn)}\n${RULES}`), ...MARK }]),
    questions((turn) => [{ ...text(RULES), ...MARK }, text(clock(turn))]),
  ],
  [
    'mark-before-tail',
    'reminder-dropped',
    tailed((messages, tail) => marked([...messages, tail])),
    tailed((messages, tail) => [...marked(messages), tail]),
  ],
])('%s saves what the edited traffic does', (id, cause, before, after) => {
  const real = 1 - costOf(after) / costOf(before);
  expect(real).toBeGreaterThan(0.1);
  expect(Math.abs(predicted(before, [cause, id]) - real)).toBeLessThan(0.03);
});

test('a marker behind a clock costs more alone, and pays once the clock is gone', () => {
  const requests = timed(clock, { mark: {} });
  const marker = ['no-breakpoint', 'add-breakpoint'];
  expect(predicted(requests, marker)).toBeLessThan(-0.2);
  expect(predicted(requests, marker, ['dynamic-value', 'date-only'])).toBeGreaterThan(0.5);
});

test('an edit that what-if does not know has no price', () => {
  expect(predicted(timed(clock), ['dynamic-value', 'by-hand'])).toBeNull();
});
