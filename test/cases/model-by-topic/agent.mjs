import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES } from '../shared.mjs';

const client = new Anthropic();
const messages = [];
for (const question of QUESTIONS) {
  messages.push({ role: 'user', content: question });
  const reply = await client.messages.create({
    model: question.includes('refund') ? 'claude-sonnet-4-6' : 'claude-sonnet-4-5', // <- model-changed
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: RULES,
    messages,
  });
  messages.push({ role: 'assistant', content: reply.content });
}
