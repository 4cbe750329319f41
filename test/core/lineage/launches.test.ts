import { expect, test } from 'vitest';
import { analyse, claude, conversation, history, user } from '../builder';

const launched = (time, requests) =>
  requests.map((request) => ({ request, launch: { command: ['agent'], cwd: '/', time } }));
const parents = (...runs) => analyse(runs.flatMap((run, i) => launched(i + 1, run))).turns.map(({ parent }) => parent);

test('a new process that adds to the opening question starts over', () => {
  const reminded = claude({ messages: [user(...history(1)[0].content, 'Plan mode is off.')] });
  expect(parents(conversation(2), [reminded])).toEqual([null, 1, null]);
  expect(parents([...conversation(1), reminded])).toEqual([null, 1]);
});

test('a rerun follows its own turns, though it holds all of the earlier run', () => {
  const rerun = conversation(3, (n) => ({ messages: [user(`Current time: 09:0${n}`), ...history(n)] }));
  expect(parents(conversation(3), rerun)).toEqual([null, 1, 2, null, 4, 5]);
});

test('a conversation that is resumed in a new process finds its parent', () => {
  const [first, second, third] = conversation(3);
  const interrupted = claude({ messages: [...history(2), user('Are you there?')] });
  const windowed = claude({ messages: history(3).slice(-3) });
  for (const resumed of [third, interrupted, windowed])
    expect(parents([first, second], [resumed])).toEqual([null, 1, 2]);
});
