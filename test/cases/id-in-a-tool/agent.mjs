import { randomUUID } from 'node:crypto';
import Anthropic from '@anthropic-ai/sdk';
import { QUESTIONS, RULES, toolNamed } from '../shared.mjs';

function toolsForRequest() {
  const upload = {
    ...toolNamed('upload'),
    description: `Stores a file in the folder /uploads/${randomUUID()} for later.`, // <- dynamic-value
  };
  return [toolNamed('search'), upload];
}

const client = new Anthropic();
const messages = [];
for (const question of QUESTIONS) {
  messages.push({ role: 'user', content: question });
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: RULES,
    tools: toolsForRequest(),
    messages,
  });
  messages.push({
    role: 'assistant',
    content: reply.content.find(({ type }) => type === 'text')?.text ?? 'One moment.',
  });
}
