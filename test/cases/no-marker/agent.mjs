import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES } from '../shared.mjs';

const client = new Anthropic();
const settings = { model: 'claude-sonnet-4-6', max_tokens: 200, system: RULES };
const messages = [];
for (const question of QUESTIONS) {
  messages.push({ role: 'user', content: question });
  const reply = await client.messages.create({ ...settings, messages }); // <- no-breakpoint
  messages.push({ role: 'assistant', content: reply.content });
}
