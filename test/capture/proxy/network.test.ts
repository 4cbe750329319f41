import { writeFileSync } from 'node:fs';
import https from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { provider, proxy, send, tempFolder } from '../harness';
import { selfSigned } from './certificate';

async function secureProvider() {
  const identity = selfSigned('api.test');
  const upstream = await provider(undefined, (listener) => https.createServer(identity, listener));
  const ca = join(tempFolder(), 'ca.pem');
  writeFileSync(ca, identity.cert);
  return { ...upstream, url: `https://api.test:${upstream.port}`, ca };
}

async function networkProxy(upstream) {
  const gate = await provider();
  const tunnels = [];
  gate.server.on('connect', ({ url, headers }, socket) => {
    tunnels.push([url, headers['proxy-authorization']]);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(upstream.port, '127.0.0.1');
    for (const end of [socket, onward]) end.on('error', () => undefined);
    socket.pipe(onward).pipe(socket);
  });
  return { ...gate, tunnels };
}

test('refuses an upstream whose certificate it does not trust', async () => {
  const upstream = await secureProvider();
  const reply = await send((await proxy(upstream.url)).messages);
  expect([reply.status, reply.body.toString()]).toEqual([502, expect.stringContaining('certificate')]);
});

test.each(['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE'])('trusts %s', async (name) => {
  const upstream = await secureProvider();
  expect((await send((await proxy(upstream.url, { env: { [name]: upstream.ca } })).messages)).status).toBe(200);
});

test('says so when a certificate file cannot be read', async () => {
  const { notices } = await proxy((await provider()).url, { env: { SSL_CERT_FILE: join(tempFolder(), 'none') } });
  expect(notices).toMatchObject([{ kind: 'network', message: expect.stringContaining('SSL_CERT_FILE') }]);
});

test.each([
  ['other.test', 1],
  ['other.test, .test', 0],
])('with NO_PROXY=%s, opens %i tunnels through HTTPS_PROXY', async (NO_PROXY, count) => {
  const upstream = await secureProvider();
  const gate = await networkProxy(upstream);
  const env = { HTTPS_PROXY: `me:pw@127.0.0.1:${gate.port}`, NO_PROXY, SSL_CERT_FILE: upstream.ca };
  const running = await proxy(upstream.url, { env });
  expect((await send(running.messages)).status).toBe(200);
  expect(gate.tunnels).toEqual(Array(count).fill([`api.test:${upstream.port}`, `Basic ${btoa('me:pw')}`]));
  expect(running.env.no_proxy).toBe(`${NO_PROXY.replace(' ', '')},127.0.0.1`);
});

test('sends plain HTTP through HTTP_PROXY, except to loopback', async () => {
  const [upstream, gate] = [await provider(), await provider()];
  const env = { HTTP_PROXY: gate.url };
  for (const host of ['api.test', 'localhost'])
    await send((await proxy(`http://${host}:${upstream.port}`, { env })).messages);
  expect(gate.seen.map(({ url }) => url)).toEqual([`http://api.test:${upstream.port}/v1/messages`]);
  expect(upstream.seen).toHaveLength(1);
});
