// A loopback provider that shares no code with the product's own, and keeps what it is sent.
import { setTimeout } from 'node:timers/promises';
import { provider } from '../capture/harness';

/** Long enough for a clock in the prompt to move. */
const THINKING_MS = 10;
/** No prompt has zero tokens, so Cacheblame estimates the cost. */
const usage = { input_tokens: 0, output_tokens: 0 };

export const say = (text = 'Noted.') => ({ content: [{ type: 'text', text }], stop_reason: 'end_turn' });

export function callTool(name, id) {
  const call = { type: 'tool_use', id: `toolu_${id}`, name, input: {}, caller: { type: 'direct' } };
  return { content: [call], stop_reason: 'tool_use' };
}

/** `claude(request, id)` gives the content and stop reason of Claude's replies. OpenAI's are always the same. */
export async function startProvider(claude = () => say()) {
  const requests = [];
  const { url, port } = await provider(async (response, call) => {
    const request = JSON.parse(call.body);
    requests.push(request);
    const id = requests.length;
    const reply = call.url.includes('/messages')
      ? { type: 'message', role: 'assistant', usage, ...claude(request, id) }
      : { choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: 'Noted.' } }] };
    await setTimeout(THINKING_MS);
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ id: `reply_${id}`, model: request.model, ...reply }));
  });
  return { url, port, requests };
}
