// A loopback provider for Anthropic Messages, OpenAI Chat and OpenAI Responses. It records what it is sent.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { conversation } from './wire';

/** A question with these words makes the provider call tools for two rounds before it answers. */
export const NEEDS_TOOLS = 'look up';

export async function startProvider(afterRequest) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const api = request.url.split(/[/?]/).findLast((part) => part in REPLIES);
    const earlier = requests.find(({ id }) => id === body.previous_response_id);
    const id = `id_${requests.length}`;
    const held = earlier ? [...earlier.items, ...earlier.reply.output] : [];
    const sent =
      body.messages ?? (typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : body.input);
    const items = [...held, ...sent];
    const prompt = conversation(body, items);
    const reply = REPLIES[api](id, toolCalls(prompt, id));
    requests.push({ id, api, body, items, reply, ...prompt });
    afterRequest(requests.length);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ id, model: body.model, ...reply }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close: () => server.close() };
}

function toolCalls({ tools, parts }, id) {
  const asked = parts.findLastIndex((part) => part.role === 'user' && part.text?.includes('Question'));
  if (!tools.length || !parts[asked]?.text.includes(NEEDS_TOOLS)) return [];
  const results = parts.slice(asked).filter((part) => part.result).length;
  const count = { 0: 2, 2: 1 }[results] ?? 0;
  return Array.from({ length: count }, (_, index) => ({ id: `call_${id}_${index}`, name: 'lookup' }));
}

const INPUT = { query: 'order' };

const REPLIES = {
  messages: (id, calls) => ({
    type: 'message',
    role: 'assistant',
    content: calls.length
      ? calls.map((call) => ({ type: 'tool_use', ...call, input: INPUT }))
      : [{ type: 'text', text: `Answer ${id}` }],
    stop_reason: calls.length ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
  completions: (id, calls) => ({
    object: 'chat.completion',
    choices: [
      {
        index: 0,
        finish_reason: calls.length ? 'tool_calls' : 'stop',
        message: calls.length
          ? {
              role: 'assistant',
              content: null,
              tool_calls: calls.map(({ id, name }) => ({
                id,
                type: 'function',
                function: { name, arguments: JSON.stringify(INPUT) },
              })),
            }
          : { role: 'assistant', content: `Answer ${id}` },
      },
    ],
  }),
  responses: (id, calls) => ({
    object: 'response',
    created_at: 0,
    usage: { input_tokens: 1, output_tokens: 1 },
    output: calls.length
      ? calls.map(({ id, name }) => ({
          type: 'function_call',
          id,
          call_id: id,
          name,
          arguments: JSON.stringify(INPUT),
        }))
      : [
          {
            type: 'message',
            id: `msg_${id}`,
            role: 'assistant',
            content: [{ type: 'output_text', text: `Answer ${id}`, annotations: [] }],
          },
        ],
  }),
};
