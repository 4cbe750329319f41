// A provider for real clients: it speaks every format, over HTTP/1, TLS or HTTP/2, and acts on the word in the prompt.
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { startOfflineProvider } from '../../../src/capture/offline/provider';
import { listen, send, tempFolder } from '../harness';
import { selfSigned } from '../proxy/certificate';

export const REPLY = 'Noted. This is a scripted reply from the offline provider.';

/** These differ between any two runs. */
const VARYING = /^(?:x-amz-date|amz-sdk-invocation-id|amz-sdk-request|idempotency-key)$/i;

export async function startVendor(transport = 'http') {
  const script = await startOfflineProvider();
  onTestFinished(script.stop);
  const state = { seen: [], cancelled: 0, failures: 0 };

  async function onRequest(request, response) {
    const body = await buffer(request);
    const headers = request.rawHeaders.map((text, index, all) =>
      index % 2 && VARYING.test(all[index - 1]) ? '' : text.replace(/Credential=.*/, ''),
    );
    state.seen.push({ url: request.url, version: request.httpVersion, headers, body: body.toString() });
    if (body.includes('ask:retried') && state.failures++ === 0) {
      return response
        .writeHead(503, { 'content-type': 'application/json', 'retry-after-ms': '1' })
        .end('{"message":"Busy"}');
    }
    const answer = await send(script.origin + request.url, {
      body,
      headers: { 'user-agent': request.headers['user-agent'] ?? '' },
    });
    const type = { 'content-type': answer.headers['content-type'] };
    if (body.includes('ask:aborted')) {
      // This stream never ends, so the client goes on only if its cancel arrives.
      response.on('close', () => state.cancelled++);
      return response.writeHead(200, type).write(answer.body);
    }
    if (body.includes('ask:plain') && request.headers['accept-encoding']?.includes('gzip')) {
      return response.writeHead(200, { ...type, 'content-encoding': 'gzip' }).end(gzipSync(answer.body));
    }
    const half = answer.body.length >> 1;
    response.writeHead(200, type).write(answer.body.subarray(0, half));
    await setTimeout(5);
    response.end(answer.body.subarray(half));
  }

  if (transport !== 'tls') {
    const { url } = await listen((transport === 'http2' ? http2 : http).createServer(onRequest));
    return { state, url, env: {} };
  }
  const certificate = selfSigned('localhost');
  const file = join(tempFolder(), 'ca.pem');
  writeFileSync(file, certificate.cert);
  const { port } = await listen(http2.createSecureServer({ ...certificate, allowHTTP1: true }, onRequest));
  return { state, url: `https://localhost:${port}`, env: { NODE_EXTRA_CA_CERTS: file, SSL_CERT_FILE: file } };
}
