import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { build } from 'esbuild';
import { afterAll, onTestFinished } from 'vitest';
import { startCapture } from '../../src/capture/capture';
import { without } from '../../src/core/base/json';
import { wholeRequest } from '../../src/core/model/exchange';
import { parseInOrder } from '../../src/logs/json/parse';
import { CaptureDecoder } from '../../src/logs/store/decoder';

export const REQUEST = { model: 'm', messages: [{ role: 'user', content: 'Hello' }] };

const dist = mkdtempSync(join(tmpdir(), 'cacheblame-dist-'));
afterAll(() => rmSync(dist, { recursive: true, force: true }));
let built;

/** A thread needs a real file, so each test file bundles it once. */
export async function bundled(name) {
  writeFileSync(join(dist, 'package.json'), '{"type":"module"}');
  await (built ??= build({
    entryPoints: { thread: 'test/capture/thread.ts' },
    outdir: dist,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    banner: { js: "import{createRequire as cr}from'node:module';const require=cr(import.meta.url);" },
  }));
  return join(dist, `${name}.js`);
}

export function tempFolder() {
  // The temporary folder lies behind a link on macOS, and may have a short name on Windows.
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'cacheblame-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const { port } = server.address();
  return { server, sockets, port, url: `http://127.0.0.1:${port}` };
}

/** A provider that keeps what it is sent, and then lets `reply` answer. */
export async function provider(reply = (response) => response.end('{"id":"reply"}'), create = http.createServer) {
  const seen = [];
  const server = create(async (request, response) => {
    const call = { url: request.url, headers: request.headers, body: await buffer(request).catch(() => undefined) };
    seen.push(call);
    reply(response, call);
  });
  return { ...(await listen(server)), seen };
}

/** A running capture with every provider pointed at `upstream`. */
export async function proxy(upstream, options = {}) {
  const file = join(tempFolder(), 'capture.jsonl');
  const notices = [];
  const onNotice = (notice) => notices.push(notice);
  const capture = await startCapture({ script: await bundled('thread'), file, env: {}, onNotice, ...options });
  onTestFinished(() => capture.stop());
  const env = await capture.proxy({
    ANTHROPIC_BASE_URL: upstream,
    OPENAI_BASE_URL: `${upstream}/v1`,
    GOOGLE_GEMINI_BASE_URL: upstream,
  });
  const records = async () => (await capture.stop(), decode(readFileSync(file, 'utf8')));
  return { capture, file, env, notices, records, messages: `${env.ANTHROPIC_BASE_URL}/v1/messages` };
}

/** The exchanges and skipped records of a capture. Lines that do not parse are passed over. */
export function decode(text) {
  const decoder = new CaptureDecoder();
  return text.split('\n').flatMap((line, index) => {
    let record;
    try {
      record = parseInOrder(line);
    } catch {
      return [];
    }
    const decoded = decoder.decode(record, { file: 'capture', line: index + 1 });
    if (!decoded || !('history' in decoded)) return decoded ?? [];
    return { ...without(decoded, 'history'), request: wholeRequest(decoded) };
  });
}

/** Resolves when the response's head has come. */
export async function open(url, { body = JSON.stringify(REQUEST), ...options } = {}) {
  const request = http.request(url, { method: 'POST', agent: false, ...options });
  request.end(body);
  const [response] = await once(request, 'response');
  request.on('error', () => undefined);
  return response;
}

/** Resolves with what arrived, also if the response is cut. */
export async function send(url, options) {
  const response = await open(url, options);
  const chunks = [];
  response.on('data', (chunk) => chunks.push(chunk)).on('error', () => undefined);
  await new Promise((resolve) => response.on('close', resolve));
  const { statusCode: status, complete, headers, rawHeaders } = response;
  return { status, complete, headers, rawHeaders, body: Buffer.concat(chunks) };
}
