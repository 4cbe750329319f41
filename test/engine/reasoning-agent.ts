// An agent that sends each reply back whole, with its reasoning, and logs its requests.
import { writeFileSync } from 'node:fs';
import type { Engine } from './server';

/** The model answers each request with this: some reasoning, and a call of the tool. */
export const CALLING_REPLY = [
  '<think>',
  '\nThe ledger should',
  ' name the bench.\n',
  '</think>',
  '\n\n<tool_call>',
  '{"name": "read_ledger", "arguments": ',
  '{"crop": "leeks"}}',
  '</tool_call>',
];

const SYSTEM = 'You help the staff of a plant nursery. Read the ledger before you answer, and keep each answer short.';
const QUESTIONS = ['Where are the leeks?', 'When were they watered?', 'Which trays go out first?'];
const PARAMETERS = { type: 'object', properties: { crop: { type: 'string' } }, required: ['crop'] };
const TOOLS = [
  {
    type: 'function',
    function: { name: 'read_ledger', description: 'The trays of one crop.', parameters: PARAMETERS },
  },
];

function ledger(page: number): string {
  const rows = Array.from({ length: 24 }, (_, i) => `Tray ${page * 24 + i}: leeks on bench ${i % 7}, watered at dawn.`);
  return rows.join('\n');
}

/** Each question takes two requests: one for the call, and one after its result. */
export async function logReasoningAgent(engine: Engine, file: string): Promise<void> {
  const messages: object[] = [{ role: 'system', content: SYSTEM }];
  const lines: string[] = [];
  async function ask() {
    const request = { model: 'nursery', messages, tools: TOOLS };
    const time = new Date().toISOString();
    const response = await engine.post('/v1/chat/completions', request);
    lines.push(JSON.stringify({ time, url: `${engine.url}/v1/chat/completions`, request, response }));
    const { message } = response.choices[0];
    messages.push(message);
    return message.tool_calls[0].id;
  }
  for (const [page, question] of QUESTIONS.entries()) {
    messages.push({ role: 'user', content: question });
    const first = await ask();
    messages.push({ role: 'tool', tool_call_id: first, content: ledger(page) });
    const second = await ask();
    messages.push({ role: 'tool', tool_call_id: second, content: 'Nothing new.' });
  }
  writeFileSync(file, `${lines.join('\n')}\n`);
}
