import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES } from '../shared.mjs';

const client = new Anthropic();
const history = [];
for (const [turn, question] of QUESTIONS.entries()) {
  const reminder = `<system-reminder>Questions left: ${9 - turn}</system-reminder>`;
  const newest = { role: 'user', content: `${question}\n\n${reminder}` }; // <- reminder-dropped
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: RULES,
    messages: [...history, newest],
  });
  history.push({ role: 'user', content: question }, { role: 'assistant', content: reply.content });
}
