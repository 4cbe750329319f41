import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { startCapture } from '../src/capture/capture';
import { toolLoop } from './generate';
import { median, show, timed } from './measure';

const UPSTREAM = `
  const server = require('node:http').createServer((request, response) => request.resume().on('end', () => response.end('{}')));
  server.listen(0, '127.0.0.1', () => require('node:worker_threads').parentPort.postMessage(server.address().port));`;

export async function proxy(folder) {
  const upstream = new Worker(UPSTREAM, { eval: true });
  const direct = `http://127.0.0.1:${(await once(upstream, 'message'))[0]}`;
  const capture = await startCapture({
    script: resolve('dist/capture-thread.js'),
    file: join(folder, 'capture.jsonl'),
    env: {},
    onNotice: console.error,
  });
  const { ANTHROPIC_BASE_URL: proxied } = await capture.proxy({ ANTHROPIC_BASE_URL: direct });
  const agent = new Agent({ keepAlive: true });
  const firstByte = (base, body) =>
    timed(async () => {
      const [response] = await once(request(`${base}/v1/messages`, { method: 'POST', agent }).end(body), 'response');
      await once(response, 'data');
    });

  const straight = [];
  const through = [];
  for (const { request: sent } of [...toolLoop(260)].slice(-60)) {
    const body = Buffer.from(JSON.stringify(sent));
    straight.push(await firstByte(direct, body));
    through.push(await firstByte(proxied, body));
    await setTimeout(40);
  }
  show(
    'Proxy, added time to first byte, 1 MB request',
    median(through) - median(straight),
    5,
    'ms',
    `direct: ${median(straight).toFixed(1)} ms`,
  );
  agent.destroy();
  await Promise.all([capture.stop(), upstream.terminate()]);
}
