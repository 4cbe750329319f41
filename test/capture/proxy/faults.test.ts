import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { BroadcastChannel } from 'node:worker_threads';
import { expect, test, vi } from 'vitest';
import { open, provider, proxy, REQUEST, send } from '../harness';

const eventually = (check) => vi.waitFor(check, 20_000);

function crash(file, role) {
  const channel = new BroadcastChannel(file);
  channel.postMessage(role);
  channel.close();
}

test('50 streams with aborts, resets and an unwritable store lose no byte and leak no socket', async () => {
  const fates = ['whole', 'whole', 'aborted', 'reset', 'cut'];
  const calls = Array.from({ length: 50 }, (_, n) => ({
    fate: fates[n % fates.length],
    body: JSON.stringify({ ...REQUEST, system: randomBytes(100_000).toString('hex') }),
    pieces: Array.from({ length: 10 }, () => randomBytes(30_000)),
    delivered: new EventTarget(),
  }));
  const upstream = await provider(async (response, { headers }) => {
    const { fate, pieces, delivered } = calls[headers.n];
    const arrived = once(delivered, 'all');
    for (const piece of pieces) await setTimeout(5, response.write(piece));
    if (fate === 'whole') response.end();
    if (fate === 'cut') response.socket.destroySoon();
    // A reset discards what the receiver has not read, with or without a proxy.
    if (fate === 'reset') await arrived.then(() => response.socket.resetAndDestroy());
  });
  const { messages, file, notices } = await proxy(upstream.url);
  rmSync(file);
  mkdirSync(file);

  const outcomes = calls.map(async ({ fate, body, pieces, delivered }, n) => {
    const response = await open(messages, { body, headers: { n } });
    const chunks = [];
    response.on('error', () => undefined);
    response.on('data', (chunk) => {
      if (Buffer.concat([...chunks, chunk]).length === 300_000) {
        delivered.dispatchEvent(new Event('all'));
        if (fate === 'aborted') response.destroy();
      }
      chunks.push(chunk);
    });
    await new Promise((resolve) => response.on('close', resolve));
    return [Buffer.concat(chunks).equals(Buffer.concat(pieces)), response.complete];
  });
  expect(await Promise.all(outcomes)).toEqual(calls.map(({ fate }) => [true, fate === 'whole']));
  expect(upstream.seen.filter(({ headers, body }) => body.toString() === calls[headers.n].body)).toHaveLength(50);

  // The report lists the handles of the proxy's threads too. Only the two listening sockets may stay.
  const sockets = ({ libuv, workers }) => [...libuv.filter(({ type }) => type === 'tcp'), ...workers.flatMap(sockets)];
  process.report.excludeNetwork = true;
  await eventually(() => expect(upstream.sockets.size).toBe(0));
  await eventually(() => expect(sockets(process.report.getReport())).toHaveLength(2));
  expect(notices).toMatchObject([{ kind: 'not-recorded' }]);
});

test.each(['intake', 'recorder'])('after a crash of the %s, the same URL works and records', async (role) => {
  const { messages, file, notices, records } = await proxy((await provider()).url);
  await send(messages);
  await eventually(() => expect(statSync(file).size).toBeGreaterThan(0));
  crash(file, role);
  await eventually(() => expect(notices).toMatchObject([{ kind: 'restarted' }]));
  expect((await send(messages)).status).toBe(200);
  expect(await records()).toMatchObject([{ request: REQUEST }, { request: REQUEST }]);
});

test('an intake that keeps crashing stops, and says so', async () => {
  const { capture, file, notices } = await proxy((await provider()).url);
  for (let count = 1; count <= 6; count++) {
    crash(file, 'intake');
    await eventually(() => expect(notices).toHaveLength(count));
  }
  expect(notices.at(-1).kind).toBe('stopped');
  await expect(capture.proxy({ ANTHROPIC_BASE_URL: 'http://127.0.0.1' })).rejects.toThrow('stopped');
});

test('stopping records the call in flight', async () => {
  const { messages, capture, records } = await proxy((await provider((response) => response.write(' '))).url);
  (await open(messages)).on('error', () => undefined);
  expect(await capture.stop()).toMatchObject({ recorded: 1 });
  expect(await records()).toMatchObject([{ request: REQUEST, status: 200 }]);
});
