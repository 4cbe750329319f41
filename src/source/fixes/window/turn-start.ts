// The function that starts a window at a user's turn, so that no tool result loses its call.
import type { Evidence } from '../../../core/model/evidence';
import type { Helper } from '../../edit/helper';
import { isMentioned } from '../../frameworks/imports';
import type { Node } from '../../syntax/tree';

interface TurnTest {
  /** What the TypeScript function asks of a message. */
  type: string;
  typescript: string;
  python: string;
}

const LANGCHAIN: TurnTest = {
  type: '{ getType(): string }',
  typescript: "message?.getType() === 'human'",
  python: 'message.type == "human"',
};
/** Claude's tool results come in the user's role. */
const ANTHROPIC: TurnTest = {
  type: '{ role: string; content: string | { type: string }[] }',
  typescript:
    "message?.role === 'user' &&\n      (typeof message.content === 'string' || message.content[0]?.type !== 'tool_result')",
  python:
    'message["role"] == "user" and (\n            isinstance(message["content"], str)\n            or message["content"][0]["type"] != "tool_result"\n        )',
};
/** A reply may be stored as the SDK's object, and an item of the Responses API may have no role. */
const BY_ROLE: TurnTest = {
  type: 'object',
  typescript: "message && 'role' in message && message.role === 'user'",
  python: 'isinstance(message, dict) and message.get("role") == "user"',
};

export function turnStartHelper(near: Node, evidence: Evidence | undefined): Helper {
  const test = testFor(near, evidence);
  const purpose = "Where to cut: at a user's turn, and in steps, so that the prompt cache lasts.";
  const typescript = `/** ${purpose} */
function windowStart(messages: readonly ${test.type}[], keep: number): number {
  for (let start = (Math.floor(messages.length / keep) - 1) * keep; start > 0; start--) {
    const message = messages[start];
    if (${test.typescript}) return start;
  }
  return 0;
}`;
  const python = `def window_start(messages: list, keep: int) -> int:
    """${purpose}"""
    for start in range((len(messages) // max(keep, 1) - 1) * keep, 0, -1):
        message = messages[start]
        if ${test.python}:
            return start
    return 0`;
  return { name: 'windowStart', typescript, python };
}

function testFor(near: Node, evidence: Evidence | undefined): TurnTest {
  if (isMentioned(near, 'HumanMessage', 'MessagesState', 'MessagesAnnotation', 'add_messages')) return LANGCHAIN;
  const isClaude = !evidence || evidence.api === 'anthropic';
  return isClaude && isMentioned(near, 'tool_result') ? ANTHROPIC : BY_ROLE;
}
