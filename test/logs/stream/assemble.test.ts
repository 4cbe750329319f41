import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assembleEvents, assembleResponse } from '../../../src/logs/stream/assemble';
import * as streams from './streams';

describe.each(Object.entries(streams))('%s', (_name, { text, whole, said }) => {
  test('assembles into the whole response', () => {
    expect(assembleResponse(text)).toEqual(whole);
  });

  test('gives what had arrived, wherever it is cut', () => {
    const bytes = Buffer.from(text);
    const stages = new Set();
    for (let end = 0; end <= bytes.length; end++) {
      const response = assembleResponse(bytes.subarray(0, end).toString());
      stages.add((response && said(response)) || '');
    }
    expect([...stages]).toEqual(['', 'Grüße ', 'Grüße 🚲']);
  });

  test('survives damage', () => {
    const damage = fc.tuple(fc.nat(text.length), fc.nat(40), fc.constantFrom('', 'null', '[]', '{}', '"', '1'));
    const property = fc.property(damage, ([at, length, filler]) => {
      expect(() => assembleResponse(text.slice(0, at) + filler + text.slice(at + length))).not.toThrow();
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test('passes a whole response through, and gives nothing for other text', () => {
  expect(assembleResponse('\uFEFF {"id":"a"}')).toEqual({ id: 'a' });
  expect(assembleResponse('<html>Bad gateway</html>')).toBeUndefined();
});

test('keeps the order of integer-like keys in tool input', () => {
  const text = streams.anthropic.text.replace(String.raw`{\"id\":`, String.raw`{\"2\":0,\"1\":`);
  expect(JSON.stringify(assembleResponse(text).content[2].input)).toBe('{"2":0,"1":"A"}');
});

test('keeps an error that ends a stream', () => {
  const error = { type: 'error', error: { type: 'overloaded_error' } };
  expect(assembleEvents([error])).toEqual(error);
  expect(assembleEvents([{ type: 'message_start', message: { id: 'a' } }, error]).error).toEqual(error.error);
});

test('tells apart items and calls that carry no index', () => {
  const items = ['a', 'b'].map((id) => ({ type: 'function_call', id }));
  const done = items.map((item) => ({ type: 'response.output_item.done', item }));
  expect(assembleEvents(done).output).toEqual(items);
  const chunks = items.map((item) => ({ choices: [{ delta: { tool_calls: [item] } }] }));
  expect(assembleEvents(chunks).choices[0].message.tool_calls).toEqual(items);
});

test('a Claude stream with server tools keeps the bill of its first pass', () => {
  const stream = (type) => [
    { type: 'message_start', message: { usage: { input_tokens: 2000 } } },
    { type: 'content_block_start', index: 0, content_block: { type } },
    { type: 'message_delta', usage: { input_tokens: 9000 } },
  ];
  expect(assembleEvents(stream('server_tool_use'))).toMatchObject({
    usage: { input_tokens: 9000 },
    usage_at_start: { input_tokens: 2000 },
  });
  expect(assembleEvents(stream('tool_use')).usage_at_start).toBeUndefined();
});
