import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES, toolNamed } from '../shared.mjs';

const tools = ['search', 'refund', 'track'].map(toolNamed);
const lastUsed = new Map();

function recentFirst() {
  return tools.toSorted((a, b) => (lastUsed.get(b.name) ?? 0) - (lastUsed.get(a.name) ?? 0)); // <- tools-reordered
}

const client = new Anthropic();
const messages = [];
for (const [turn, question] of QUESTIONS.entries()) {
  lastUsed.set(tools[turn % tools.length].name, turn + 1);
  messages.push({ role: 'user', content: question });
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: RULES,
    tools: recentFirst(),
    messages,
  });
  messages.push({
    role: 'assistant',
    content: reply.content.find(({ type }) => type === 'text')?.text ?? 'One moment.',
  });
}
