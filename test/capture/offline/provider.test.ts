import { expect, onTestFinished, test } from 'vitest';
import { startOfflineProvider } from '../../../src/capture/offline/provider';
import { chooseReply } from '../../../src/capture/offline/script';
import { assembleResponse } from '../../../src/logs/stream/assemble';
import { send } from '../harness';

const name = 'get_order';
const schema = { properties: { id: { type: 'string' } }, required: ['id'] };
const text = 'Where is order A-1?';
const user = { role: 'user', content: text };

test.each([
  ['/v1/messages', { tools: [{ name, input_schema: schema }], messages: [user] }],
  ['/v1/responses', { tools: [{ name, parameters: schema }], input: [user] }],
  ['/v1/chat/completions', { tools: [{ function: { name, parameters: schema } }], messages: [user] }],
  [
    '/v1beta/models/m:generateContent',
    { tools: [{ functionDeclarations: [{ name, parameters: schema }] }], contents: [{ parts: [{ text }] }] },
  ],
])('%s calls the tool that the user names, streamed or not, and counts no tokens', async (path, request) => {
  const offline = await startOfflineProvider();
  onTestFinished(offline.stop);
  for (const stream of [false, true]) {
    const { body } = await send(offline.origin + path, {
      body: JSON.stringify({ ...request, stream }),
    });
    const reply = JSON.stringify(assembleResponse(body.toString())).replaceAll('\\', '');
    expect(reply).toMatch(/get_order.*\{"id":"A-1"\}/);
    expect(reply).not.toMatch(/token/i);
  }
});

test.each([
  ['/api/v1/services/aigc/text-generation/generation', { model: 'm', input: { messages: [user] } }, 'output.choices'],
  [
    '/v1internal:generateContent',
    { model: 'm', request: { contents: [{ parts: [{ text }] }] } },
    'response.candidates',
  ],
  ['/v1/responses/compact', { model: 'm', input: [user] }, 'output'],
])('%s is answered in its own format', async (path, request, field) => {
  const offline = await startOfflineProvider();
  onTestFinished(offline.stop);
  const { body } = await send(offline.origin + path, { body: JSON.stringify(request) });
  expect(JSON.parse(body.toString())).toHaveProperty(`${field}.length`, 1);
});

test('never calls a tool that may change something', () => {
  const tools = ['delete_order', 'order', 'bash', 'get'].map((name) => ({ name, schema }));
  expect(chooseReply({ tools, question: 'Delete the order in bash, and get going', results: [] })).toHaveProperty(
    'text',
  );
});
