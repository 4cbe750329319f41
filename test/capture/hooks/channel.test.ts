import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createChannel } from '../../../src/capture/hooks/channel';
import { PacketReader } from '../../../src/capture/hooks/packets';
import { tempFolder } from '../harness';

async function opened(folder) {
  const channel = await createChannel(folder);
  const recorder = createServer((socket) => socket.on('error', () => undefined)).listen(channel.socket);
  await once(recorder, 'listening');
  const dispose = () => channel.dispose().then(() => void recorder.close());
  onTestFinished(dispose);
  await channel.open();
  return { ...channel, dispose };
}

// Windows has no modes, and its socket is a named pipe.
test.skipIf(process.platform === 'win32')('only its owner can reach a channel and its socket', async () => {
  const { folder, socket } = await opened(join(tempFolder(), 'channel'));
  expect([folder, dirname(socket)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700]);
});

test('a window takes its channel back once a second one has gone', async () => {
  const folder = tempFolder();
  const address = () => readFileSync(join(folder, 'recorder'), 'utf8');
  const first = await opened(folder);
  const second = await opened(folder);
  expect(address()).toBe(second.socket);
  await second.dispose();
  await vi.waitFor(() => expect(address()).toBe(first.socket), 10_000);
});

test('packets are read alike wherever the stream is cut', () => {
  const packets = fc.array(fc.record({ type: fc.nat(5), elapsed: fc.nat(), text: fc.string() }));
  const property = fc.property(packets, fc.integer({ min: 1, max: 30 }), (sent, size) => {
    const stream = Buffer.concat(
      sent.flatMap(({ type, elapsed, text }) => {
        const head = Buffer.alloc(9, type);
        head.writeUInt32BE(elapsed, 1);
        head.writeUInt32BE(text.length, 5);
        return [head, Buffer.from(text)];
      }),
    );
    const [reader, read] = [new PacketReader(), []];
    let text = '';
    for (let start = 0; start < stream.length; start += size) {
      for (const { type, elapsed, bytes, isLast } of reader.read(stream.subarray(start, start + size))) {
        text += bytes;
        if (!isLast) continue;
        read.push({ type, elapsed, text });
        text = '';
      }
    }
    expect(read).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});
