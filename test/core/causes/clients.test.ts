import { expect, test } from 'vitest';
import { analyse, conversation, RULES, text, tool, TOOLS } from '../builder';

const findingOf = (agent, change, after = 10) =>
  analyse(conversation(2, change).map((request) => ({ request, after, headers: { 'user-agent': agent } }))).findings[0];

const clocked = (n) => ({ system: `Time: 09:00:0${n}\n${RULES}` });

test.each([
  [(n) => ({ tools: [...TOOLS, tool('mcp__git__log')].slice(0, n + 2) }), 10, /^Connect MCP servers before you start/],
  [(n) => ({ model: n === 1 ? 'claude-sonnet-4-6' : 'claude-opus-4-8' }), 10, /^Switch models between tasks/],
  [undefined, 900, /^Run \/compact before a break/],
  [clocked, 10, /^This loss is Claude Code's own/],
])('a user of Claude Code is told what they can do: %#', (change, after, cure) => {
  expect(findingOf('claude-cli/2.1.358 (external, cli)', change, after)).toMatchObject({
    client: 'Claude Code',
    cure: expect.stringMatching(cure),
  });
});

test("a program on the Agent SDK is the user's own code", () => {
  expect(findingOf('claude-cli/2.1.358 (external, sdk-py)', clocked)).toMatchObject({
    client: null,
    cure: expect.stringContaining('reminder'),
  });
});

test('the billing block on another host has a switch', () => {
  const system = (n) => [text(`x-anthropic-billing-header: cch=${n === 1 ? '975a0' : 'feaaf'};`), text(RULES)];
  const log = conversation(2, (n) => ({ model: 'qwen3:8b', system: system(n) }));
  const { findings } = analyse(log.map((request) => ({ request, url: 'http://localhost:8080/v1/messages' })));
  expect(findings).toMatchObject([{ client: 'Claude Code', cure: expect.stringContaining('ATTRIBUTION_HEADER=0') }]);
});
