import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { tokenDiff } from '../../../src/core/diff/token-diff';
import { tokenCount, tokenise } from '../../../src/core/diff/tokens';
import { withInvisiblesShown } from '../../../src/core/view/labels';
import { prose } from '../builder';

const side = (chunks, name) =>
  chunks.map((chunk) => chunk.equal ?? chunk[name].map(({ text }) => text).join('')).join('');
const pieces = (chunks, name) => chunks.flatMap((chunk) => chunk[name] ?? []);
const changed = (chunks, name) =>
  pieces(chunks, name)
    .filter((piece) => piece.changed)
    .map(({ text }) => text);

test('marks whole BPE tokens', () => {
  const chunks = tokenDiff('Rules.\nTime: 09:15:21.347Z\nMore.', 'Rules.\nTime: 09:15:42.694Z\nMore.');
  expect(changed(chunks, 'before')).toEqual(['21', '347']);
  expect(pieces(chunks, 'after').find(({ first }) => first).text).toBe('42');
});

test('never cuts a character in two', () => {
  expect(changed(tokenDiff('状态：🛠️ 正常 😀', '状态：🛠️ 正常 😁'), 'after').join('').trim()).toBe('😁');
  expect(tokenise('𠮷野家で鰻 👩‍🔧').every((token) => token.isWellFormed())).toBe(true);
});

test('a special token is text', () => {
  expect(tokenise('a <|endoftext|> b').join('')).toBe('a <|endoftext|> b');
});

test('invisible differences are changed tokens that can be shown', () => {
  expect(changed(tokenDiff('a\nb', 'a \r\nb'), 'after').map(withInvisiblesShown).join('')).toBe('·␍↵');
  expect(withInvisiblesShown('\u00a0\u200b👩‍🔧')).toBe('‹U+00A0›‹U+200B›👩‍🔧');
});

test('a change deep in one long line keeps only its surroundings', () => {
  const line = prose('long', 2000).replaceAll('\n', ' ');
  const chunks = tokenDiff(`${line} red ${line}`, `${line} blue ${line}`);
  expect(changed(chunks, 'after')).toEqual([' blue']);
  expect(pieces(chunks, 'after').length).toBeLessThan(120);
});

test('both sides add up to their texts, and different texts have a first token', () => {
  const text = fc
    .array(
      fc.oneof(
        fc.constantFrom('\n', '\r\n', ' ', 'the cart', '\ufeff', '\ud83d', 'x'.repeat(400)),
        fc.string({ unit: 'grapheme', maxLength: 4 }),
      ),
    )
    .map((parts) => parts.join(''));
  const property = fc.property(text, text, text, text, (head, a, b, tail) => {
    const [before, after] = [head + a + tail, head + b + tail];
    const chunks = tokenDiff(before, after);
    expect([side(chunks, 'before'), side(chunks, 'after')]).toEqual([before, after]);
    expect([...pieces(chunks, 'before'), ...pieces(chunks, 'after')].some(({ first }) => first)).toBe(before !== after);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a sampled count of a huge text is within 2% of its tokens', () => {
  const text = prose('long', 4000) + '{"id": 4711, "name": "鰻"}\n'.repeat(3000);
  expect(Math.abs(tokenCount(text) / countTokens(text) - 1)).toBeLessThan(0.02);
});

test('a long text that is an edit of the one before has the count that it would have alone', () => {
  const piece = fc.constantFrom('\n', '\n\n', ' ', '  ', '\r\n', '/', ';', 'word', 'Word', "'s", '123', '退款', '\t');
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  const filler = 'One line of the rules.\n'.repeat(60);
  fc.assert(
    fc.property(text, text, text, text, (before, old, fresh, after) => {
      for (const middle of [old, fresh]) {
        const whole = filler + before + middle + after + filler;
        expect(tokenCount(whole)).toBe(countTokens(whole));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
