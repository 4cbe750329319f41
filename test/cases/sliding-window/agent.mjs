import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES } from '../shared.mjs';

class Memory {
  #messages = [];

  add(role, content) {
    this.#messages.push({ role, content });
  }

  recent(count) {
    return this.#messages.slice(-count); // <- history-trimmed
  }
}

const client = new Anthropic();
const memory = new Memory();
for (const question of QUESTIONS) {
  console.log(question.slice(0, 40));
  memory.add('user', question);
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: RULES,
    messages: memory.recent(5),
  });
  memory.add('assistant', reply.content);
}
