import { expect, test } from 'vitest';
import { analyse, claude, conversation, last, MARK, responses } from '../builder';

test('nothing is marked', () => {
  const { turns, findings } = analyse(conversation(3, () => ({ mark: {} })));
  expect(turns.map(({ verdict }) => verdict)).toEqual(['first', 'uncached', 'uncached']);
  expect(findings).toMatchObject([
    { cause: 'no-breakpoint', turns: [2, 3], lost: turns[0].tokens.prompt + turns[1].tokens.prompt },
  ]);
});

test('a top-level marker is enough', () => {
  expect(last(conversation(2, () => ({ mark: {}, ...MARK }))).verdict).toBe('hit');
});

test("OpenAI's explicit mode with no marks", () => {
  expect(last(conversation(2, () => ({ prompt_cache_options: { mode: 'explicit' } }), responses)).cause).toBe(
    'no-breakpoint',
  );
});

test('one unmarked request that nothing could reuse is no finding', () => {
  expect(analyse([claude({ mark: {} })]).findings).toEqual([]);
});
