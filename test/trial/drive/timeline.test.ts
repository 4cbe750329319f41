import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Timeline } from '../../../src/trial/drive/timeline';
import { tempFolder } from '../../capture/harness';

const calls = [1000, 3000, 5000, 7000].map((time) => ({ time, durationMs: 1500 }));

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** What the clock shows after each call but the last, when only the first input has been given. */
function readings(inputs) {
  const timeline = new Timeline(inputs, calls, 0, join(tempFolder(), 'clock'));
  timeline.onInput(inputs[0]);
  return calls.slice(1).map(() => {
    timeline.onCall();
    return timeline.clock.now();
  });
}

test('the clock follows the calls of a program that has not read the end of its piped input', () => {
  const inputs = [
    { id: 'lines', kind: 'typed', time: 900, text: ['one\ntwo\nthree\nfour\n'], key: '' },
    { id: 'end', kind: 'end', time: 1010 },
  ];
  expect(readings(inputs)).toEqual([2980, 4980, 6980]);
});

test('the clock waits for a request that reached a server during a call', () => {
  const inputs = [
    { id: 'first', kind: 'request', time: 900 },
    { id: 'second', kind: 'request', time: 1010 },
  ];
  expect(readings(inputs)[0]).toBe(1010);
});
