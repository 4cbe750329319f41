import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { asObject, type Json } from '../../core/json';
import { VARIABLES, type Upstreams } from '../variables';
import { anthropic } from './anthropic';
import { gemini } from './gemini';
import { chat, responses } from './openai';
import { chooseReply } from './script';

/** A real reply takes time, so a clock in the prompt always moves between two requests. */
const THINKING_MS = 25;

export interface OfflineProvider {
  upstreams: Upstreams;
  /** Stand-ins for the keys, without which the SDKs do not start. */
  keys: Record<string, string>;
  stop(): void;
}

/** A provider on loopback that gives scripted replies and reports no usage. */
export async function startOfflineProvider(): Promise<OfflineProvider> {
  const server = createServer((request, response) => {
    answer(request, response).catch(() => fail(response, 400, 'The offline provider could not read this request.'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    upstreams: Object.fromEntries(
      VARIABLES.map(({ name, provider }) => [name, provider === 'openai' ? `${origin}/v1` : origin]),
    ),
    keys: { ANTHROPIC_API_KEY: 'offline', OPENAI_API_KEY: 'offline', GEMINI_API_KEY: 'offline' },
    stop: () => server.close().closeAllConnections(),
  };
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [path = ''] = (request.url ?? '').split('?');
  const dialect = [anthropic, responses, chat, gemini].find((candidate) => candidate.path.test(path));
  if (!dialect) return fail(response, 404, 'The offline provider answers only requests for a model reply.');

  const body = asObject((await json(request)) as Json);
  // The AI SDK rejects a reply without these two counts. No prompt has zero tokens, so they read as no usage.
  const usage = request.headers['user-agent']?.includes('ai-sdk') ? { input_tokens: 0, output_tokens: 0 } : undefined;
  const envelope = { id: randomBytes(8).toString('hex'), model: body.model, usage };
  const { whole, events } = dialect.write(chooseReply(dialect.read(body)), envelope);
  await setTimeout(THINKING_MS);
  if (!body.stream && !path.endsWith(':streamGenerateContent')) {
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(whole));
    return;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    const name = typeof event.type === 'string' ? `event: ${event.type}\n` : '';
    response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end(dialect === chat ? 'data: [DONE]\n\n' : '');
}

function fail(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}
