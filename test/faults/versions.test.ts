// An edit must work on the version that the project has locked.
import { expect, test } from 'vitest';
import { copyOf, node, python } from './program';
import { CLOCK, expectNewValues, expectOneSystemPrompt, marksHistory } from './requests';

const CONVERSATION = `import { HumanMessage } from '@langchain/core/messages';
import { step } from './agent.ts';

const messages = [];
for (const topic of ['fares', 'platforms', 'delays', 'luggage']) {
  messages.push(new HumanMessage(\`Tell me about \${topic}. \`.repeat(300)));
  const update = await step({ messages });
  messages.push(...update.messages);
}
`;

test('locked-langchain gets a reminder and a marker that its version takes', async () => {
  const added = { 'main.ts': CONVERSATION };
  const program = await copyOf('locked-langchain', node('main.ts', 'old-langchain'), { added });
  await program.capture();
  for (const { id, apply } of await program.offers('no-breakpoint')) {
    apply();
    expect((await program.run()).map(marksHistory), id).toEqual([true, true, true, true]);
  }
  for (const { id, apply } of await program.offers('dynamic-value')) {
    apply();
    expectNewValues(await program.run(), CLOCK, id);
  }

  program.restore();
  await program.fix();
  const requests = await program.run();
  expect(requests.map(marksHistory)).toEqual([true, true, true, true]);
  expectOneSystemPrompt(requests);
  expectNewValues(requests, CLOCK);
});

test('locked-python-sdk gets extra_body (run on 0.53.0, since its 0.72.1 cannot be installed here)', async () => {
  const program = await copyOf('locked-python-sdk', python('agent.py', 'old-anthropic'));
  await program.capture();
  const { patch, findings } = await program.fix();

  expect(patch).toContain('extra_body=');
  expect(findings[0].choices.map(({ state }) => state)).not.toContain('crashed');
  const requests = await program.run();
  expect(requests.map(({ cache_control }) => cache_control)).toEqual([{ type: 'ephemeral' }, { type: 'ephemeral' }]);
});
