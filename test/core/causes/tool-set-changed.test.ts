import { expect, test } from 'vitest';
import { analyse, conversation, last, responses, tool, TOOLS } from '../builder';

test('names the tool and its MCP server', () => {
  const turn = last(
    conversation(2, (n) => ({ tools: n === 1 ? TOOLS : [TOOLS[0], tool('mcp__wiki__search'), ...TOOLS.slice(1)] })),
  );
  expect(turn).toMatchObject({
    cause: 'tool-set-changed',
    hiddenCauses: [],
    mismatch: { path: 'tools[1]', before: null },
    epoch: { n: 2, toolChange: 'definitions' },
  });
  expect(turn.message).toBe('Tool search of MCP server wiki was added, which loses everything from the tools on.');
});

test('a removed tool is reported at its place in the parent, and its return is the same finding', () => {
  const { turns, findings } = analyse(conversation(4, (n) => ({ tools: n === 2 ? TOOLS.slice(0, 2) : TOOLS })));
  expect(turns[1].mismatch).toMatchObject({ path: 'tools[2]', after: null });
  expect(findings).toMatchObject([{ cause: 'tool-set-changed', turns: [2, 3] }]);
});

test('a deferred tool may come and go', () => {
  const turn = last(
    conversation(2, (n) => ({ tools: n === 1 ? TOOLS : [tool('late', { defer_loading: true }), ...TOOLS] })),
  );
  expect(turn).toMatchObject({ verdict: 'hit', mismatch: null, epoch: { n: 1, toolChange: 'invisible' } });
});

test('a callable subset on OpenAI changes no definition', () => {
  const tool_choice = { type: 'allowed_tools', mode: 'auto', tools: [{ type: 'function', name: 'refund' }] };
  const turn = last(conversation(2, (n) => (n === 1 ? {} : { tool_choice }), responses));
  expect(turn).toMatchObject({ verdict: 'hit', mismatch: null, epoch: { toolChange: 'subset' } });
});
