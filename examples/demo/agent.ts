// A longer day for the TypeScript example: healthy turns, a subagent, a tool that arrives late, and then the clock.
import Anthropic from '@anthropic-ai/sdk';
import { systemPrompt } from '../typescript/prompt.ts';
import { runTool, tools } from '../typescript/tools.ts';

interface Agent {
  client: Anthropic;
  system: () => string;
  tools: Anthropic.Tool[];
  history: Anthropic.MessageParam[];
}

const getVoucher: Anthropic.Tool = {
  name: 'get_voucher',
  description: 'Gives the value of a voucher and the day on which it lapses.',
  input_schema: { type: 'object', properties: { voucher_id: { type: 'string' } }, required: ['voucher_id'] },
};

async function answer(agent: Agent, question: string): Promise<void> {
  agent.history.push({ role: 'user', content: question });
  for (;;) {
    const reply = await agent.client.messages.create({
      model: 'claude-sonnet-4-6',
      max_tokens: 1024,
      cache_control: { type: 'ephemeral' },
      tools: agent.tools,
      system: agent.system(),
      messages: agent.history,
    });
    agent.history.push({ role: 'assistant', content: reply.content });
    const call = reply.content.find((block) => block.type === 'tool_use');
    if (!call) return;
    agent.history.push({
      role: 'user',
      content: [{ type: 'tool_result', tool_use_id: call.id, content: runTool(call) }],
    });
  }
}

const promptAtStart = systemPrompt();
const support: Agent = {
  client: new Anthropic({ defaultHeaders: { 'x-session-id': 'support' } }),
  system: () => promptAtStart,
  tools,
  history: [],
};
await answer(support, 'Hello, has my order A-1042 been sent yet?');
await answer(support, 'When will parcel P-77 arrive?');

const handbook = promptAtStart.slice(promptAtStart.indexOf('# How to answer'));
const checker: Agent = {
  client: new Anthropic({ defaultHeaders: { 'x-session-id': 'checker', 'x-parent-session-id': 'support' } }),
  system: () => `You check facts for a support agent, and report to it alone. It follows this handbook.\n\n${handbook}`,
  tools: tools.filter((tool) => tool.name === 'get_stock'),
  history: [],
};
await answer(checker, 'Find out whether J-310 is in stock.');
await answer(support, 'I think I chose the wrong size. Can I exchange the jacket?');

support.tools = [...tools, getVoucher];
await answer(support, 'Can I pay for the larger one with voucher V-5?');

support.system = systemPrompt;
await answer(support, 'Never mind the code. Is J-310 still in stock?');
await answer(support, 'What else was in order A-1042?');
await answer(support, 'And has parcel P-77 moved since?');
await answer(support, 'Thank you, I will try the one that is coming first.');
