import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES, toolNamed } from '../shared.mjs';

const tools = ['search', 'refund', 'track'].map(toolNamed);

const client = new Anthropic();
const messages = [];
for (const question of QUESTIONS) {
  const offered = tools.filter(({ name }) => name !== 'refund' || question.includes('refund')); // <- tool-set-changed
  messages.push({ role: 'user', content: question });
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: RULES,
    tools: offered,
    messages,
  });
  messages.push({
    role: 'assistant',
    content: reply.content.find(({ type }) => type === 'text')?.text ?? 'One moment.',
  });
}
