import { once } from 'node:events';
import http from 'node:http';
import { expect, test, vi } from 'vitest';
import { provider, proxy, REQUEST, send } from '../harness';

const upgrade = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-key': 'k' };

test("Codex's WebSocket gets 426, and the upstream never sees it", async () => {
  const upstream = await provider();
  const { env } = await proxy(upstream.url);
  const headers = { ...upgrade, 'user-agent': 'codex_exec/0.177.4' };
  expect((await send(`${env.OPENAI_BASE_URL}/responses`, { method: 'GET', body: '', headers })).status).toBe(426);
  expect(upstream.sockets.size).toBe(0);
});

test.each([
  ['/realtime?key=SECRET', 'any', '/v1/realtime'],
  ['/responses', 'OpenAI/Python 2.29.0', '/v1/responses'],
])('tunnels %s from %s, and lists it as not captured', async (path, agent, listed) => {
  const upstream = await provider();
  upstream.server.on('upgrade', ({ headers }, socket) => {
    socket.write(
      `HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nEcho: ${headers['sec-websocket-key']}\r\n\r\n`,
    );
    socket.pipe(socket);
  });
  const { env, records } = await proxy(upstream.url);
  const request = http.get(env.OPENAI_BASE_URL + path, { headers: { ...upgrade, 'user-agent': agent } });
  const [response, socket] = await once(request, 'upgrade');
  expect(response.headers.echo).toBe('k');
  socket.write(Buffer.of(0, 255, 7));
  expect(await once(socket, 'data')).toEqual([Buffer.of(0, 255, 7)]);

  socket.destroy();
  await vi.waitFor(() => expect(upstream.sockets.size).toBe(0), 10_000);
  expect(await records()).toMatchObject([
    { reason: `not captured: a WebSocket or other upgrade (${upstream.url}${listed})` },
  ]);
});

test('relays the refusal of an upgrade', async () => {
  const upstream = await provider((response) => response.writeHead(401).end('no'));
  const { env } = await proxy(upstream.url);
  const reply = await send(`${env.OPENAI_BASE_URL}/realtime`, { method: 'GET', body: '', headers: upgrade });
  expect([reply.status, reply.body.toString()]).toEqual([401, 'no']);
});

test('captures a request that offers HTTP/2', async () => {
  const { messages, records } = await proxy((await provider()).url);
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AA' };
  expect((await send(messages, { headers })).status).toBe(200);
  expect(await records()).toMatchObject([{ request: REQUEST }]);
});
