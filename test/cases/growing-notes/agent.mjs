import OpenAI from 'openai';
import { QUESTIONS, RULES } from '../shared.mjs';

const notes = [];

function systemPrompt() {
  const listed = notes.map((note) => `- ${note}`).join('\n');
  return `You answer for a shop.\n\n## What you know of the customer\n${listed}\n\n## Rules\n${RULES}`; // <- system-changed
}

const client = new OpenAI();
const history = [];
for (const question of QUESTIONS) {
  notes.push(`The customer wrote: ${question.split('.')[0]}`);
  history.push({ role: 'user', content: question });
  const reply = await client.chat.completions.create({
    model: 'gpt-5.1',
    messages: [{ role: 'system', content: systemPrompt() }, ...history],
  });
  history.push({ role: 'assistant', content: reply.choices[0].message.content });
}
