import { expect, test } from 'vitest';
import { analyse, conversation, MARK, RULES, text } from '../builder';

test.each([
  ['lines', '- deploy\n- lint\n- test', '- test\n- deploy\n- lint'],
  ['items of one line', 'Allowed: json, math, time.', 'Allowed: time, json, math.'],
  ['numbered files', 'a1.txt\nb2.txt\nc3.txt', 'b2.txt\na1.txt\nc3.txt'],
])('%s in another order', (_, before, after) => {
  const { findings } = analyse(conversation(2, (n) => ({ system: `${RULES}\n${n === 1 ? before : after}` })));
  expect(findings.map(({ cause }) => cause)).toEqual(['lines-reordered']);
});

test('whole system blocks in another order', () => {
  const [a, b] = [text('Be kind.'), text('Be brief.')];
  const { findings } = analyse(
    conversation(2, (n) => ({ system: [...(n === 1 ? [a, b] : [b, a]), { ...text(RULES), ...MARK }] })),
  );
  expect(findings.map(({ cause }) => cause)).toEqual(['lines-reordered']);
});
