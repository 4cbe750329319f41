import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS } from '../shared.mjs';
import { Instructions } from './instructions.mjs';

const client = new Anthropic();
const instructions = new Instructions('Europe/Lisbon');
const messages = [];
for (const question of QUESTIONS) {
  messages.push({ role: 'user', content: question });
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: instructions.render(),
    messages,
  });
  messages.push({ role: 'assistant', content: reply.content });
}
