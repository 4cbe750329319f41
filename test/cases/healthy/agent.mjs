import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES } from '../shared.mjs';

const client = new Anthropic();
const messages = [];
for (const question of QUESTIONS) {
  console.log(`Asked at ${new Date().toISOString()}`);
  messages.push({ role: 'user', content: `${question}\n\nSent at ${new Date().toISOString()}` });
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: RULES,
    messages,
  });
  messages.push({ role: 'assistant', content: reply.content });
}
