import { expect, test } from 'vitest';
import { conversation, last, prose, responses, tool, TOOLS } from '../builder';

test('in a schema', () => {
  const { id, note } = TOOLS[0].input_schema.properties;
  const shuffled = tool('find_order', { input_schema: { type: 'object', properties: { note, id } } });
  const turn = last(conversation(2, (n) => ({ tools: n === 1 ? TOOLS : [shuffled, ...TOOLS.slice(1)] })));
  expect(turn).toMatchObject({ cause: 'key-order', mismatch: { path: 'tools[0].input_schema.properties' } });
});

test('in tool arguments that are sent as a string', () => {
  const call = (args) => [
    { type: 'function_call', call_id: 'c1', name: 'refund', arguments: args },
    { type: 'function_call_output', call_id: 'c1', output: prose('refund', 20) },
  ];
  const request = (args, more) =>
    responses({ input: [{ role: 'user', content: 'Refund it.' }, ...call(args), ...more] });
  const next = [
    { role: 'assistant', content: 'Done.' },
    { role: 'user', content: 'Thanks.' },
  ];
  const turn = last([request('{"id":"1","note":"x"}', []), request('{"note":"x","id":"1"}', next)]);
  expect(turn).toMatchObject({
    verdict: 'miss',
    cause: 'key-order',
    mismatch: { path: 'input[1].arguments', offset: 2 },
  });
});

test('not in the envelope', () => {
  const turn = last(
    conversation(2, (n) => ({
      tools: TOOLS.map((one) => (n === 1 ? one : Object.fromEntries(Object.entries(one).reverse()))),
    })),
  );
  expect(turn).toMatchObject({ verdict: 'hit', mismatch: null, epoch: { n: 1, toolChange: 'invisible' } });
});
