import { expect, test } from 'vitest';
import { offered, programRunner } from './harness/edited';

const { sent } = programRunner('python');

const claude = (messages) => `import sys

import anthropic

history = []
for question in sys.argv[1:]:
    history.append({"role": "user", "content": question})
    reply = «anthropic.Anthropic().messages.create(model="claude-sonnet-4-6", max_tokens=9, messages=${messages})»
    history.append({"role": "assistant", "content": reply.content})
`;
const markedMessages = ({ messages }) =>
  messages.flatMap(({ content }, index) => (content.at(-1).cache_control ? [index] : []));

test('each form reaches the provider', async () => {
  const { after } = await offered({ 'main.py': claude('history') }, 'no-breakpoint');
  for (const id of ['add-breakpoint', 'add-breakpoint-extra-body'])
    expect((await sent(after(id)))[2].cache_control).toEqual({ type: 'ephemeral' });
  expect((await sent(after('mark-last-message'))).map(markedMessages)).toEqual([[0], [2], [4]]);
});

test("ahead of a changing question, the marker goes on a reply made of the SDK's objects", async () => {
  const main = claude('[*history[:-1], {"role": "user", "content": question + " Be brief."}]');
  const evidence = { api: 'anthropic', repeats: [{ part: 'all-but-last-message', stack: [] }] };
  const bodies = await sent((await offered({ 'main.py': main }, 'reminder-dropped', evidence)).after());
  expect(bodies.map(markedMessages)).toEqual([[], [1], [3]]);
});
