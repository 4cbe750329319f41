import Anthropic from '@anthropic-ai/sdk';
import { systemPrompt } from './prompt.ts';
import { runTool, tools } from './tools.ts';

const client = new Anthropic();
const history: Anthropic.MessageParam[] = [];

async function answer(question: string): Promise<string> {
  history.push({ role: 'user', content: question });

  for (;;) {
    const reply = await client.messages.create({
      model: 'claude-sonnet-4-6',
      max_tokens: 1024,
      cache_control: { type: 'ephemeral' },
      tools,
      system: systemPrompt(),
      messages: history,
    });
    history.push({ role: 'assistant', content: reply.content });

    const calls = reply.content.filter((block) => block.type === 'tool_use');
    if (calls.length === 0) return reply.content.map((block) => (block.type === 'text' ? block.text : '')).join('');

    const results = calls.map((call): Anthropic.ToolResultBlockParam => {
      return { type: 'tool_result', tool_use_id: call.id, content: runTool(call) };
    });
    history.push({ role: 'user', content: results });
  }
}

const questions = [
  'Hello, has my order A-1042 been sent yet?',
  'When will parcel P-77 arrive?',
  'I think I chose the wrong size. Is J-310 in stock?',
  'Thank you, I will try the one that is coming first.',
];

for (const question of questions) {
  console.log(`Customer: ${question}`);
  console.log(`Agent:    ${await answer(question)}\n`);
}
