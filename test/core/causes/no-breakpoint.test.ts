import { expect, test } from 'vitest';
import { analyse, cached, chat, claude, conversation, last, MARK, responses, sent } from '../builder';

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

test('a marker on the message counts only where the host takes it', () => {
  const log = conversation(2, () => ({ model: 'anthropic/claude-sonnet-4.6' }), chat).map((request) => ({
    ...request,
    messages: request.messages.with(-1, { ...request.messages.at(-1), ...MARK }),
  }));
  const url = 'https://openrouter.ai/api/v1/chat/completions';
  const ignored = { cause: 'no-breakpoint', message: expect.stringContaining('not on a content block') };
  expect(last(sent(log, { url }, { url }))).toMatchObject(ignored);
  expect(last(sent(log, { response: cached(3000, 0) }, { response: cached(3300, 0) }))).toMatchObject(ignored);
  expect(last(log).verdict).toBe('hit');
});

test('a marker may be in the system prompt that the log lacks', () => {
  const log = conversation(2, () => ({ mark: {}, system: [] }));
  const rest = (prompt) => ({
    missing: ['system'],
    response: cached(prompt, 0, { cache_creation_input_tokens: 2990 }),
  });
  expect(last(sent(log, rest(3000), rest(3300))).cause).toBe('unexplained');
});

test("on MiniMax's M2 series, missing markers explain a bill but predict nothing", () => {
  const log = conversation(2, () => ({ model: 'MiniMax-M2.7', mark: {} }));
  expect(last(sent(log, { response: cached(3000, 0) }, { response: cached(3300, 0) })).cause).toBe('no-breakpoint');
  expect(last(log).verdict).toBe('hit');
});
