import { randomUUID } from 'node:crypto';
import OpenAI from 'openai';
import { QUESTIONS, RULES } from '../shared.mjs';

const client = new OpenAI();
const input = [];
for (const question of QUESTIONS) {
  input.push({ role: 'user', content: question });
  const reply = await client.responses.create({
    model: 'gpt-5.1',
    instructions: RULES,
    prompt_cache_key: `shop-${randomUUID()}`, // <- cache-key-changed
    input,
  });
  input.push({ role: 'assistant', content: reply.output_text });
}
