import type { IncomingMessage, ServerResponse } from 'node:http';
import { BodyCopy } from '../record/body-copy';
import type { SeenCall } from '../record/messages';
import type { Sinks } from '../record/queue';
import type { Observer } from './forward';

/** Keeps a copy of one call as it passes, and hands it to the recorder when the call is over. */
export function tap(request: IncomingMessage, response: ServerResponse, url: string, sinks: Sinks): Observer {
  const { queue, senders } = sinks;
  const start = performance.now();
  const elapsed = (): number => Math.round(performance.now() - start);
  const call: SeenCall = { time: sinks.now(), url, headers: request.headers };
  const sent = new BodyCopy(queue);
  const received = new BodyCopy(queue);
  let encoding: string | undefined;

  request.on('data', (chunk: Buffer) => sent.add(chunk));
  response.on('close', () => {
    const uncaptured = request.readableEnded ? sent.dropped : 'the call ended before the whole request was sent';
    const bodies = { request: sent.take(request.headers['content-encoding']), response: received.take(encoding) };
    const whole = { ...call, durationMs: elapsed(), ...(uncaptured ? { uncaptured } : bodies) };
    senders.claim(bodies.request.bytes, (sender) => queue.add({ ...whole, ...sender }));
  });
  return {
    onHead(status, contentEncoding) {
      call.status = status;
      encoding = contentEncoding;
    },
    onData(chunk) {
      call.firstByteMs ??= elapsed();
      received.add(chunk);
    },
  };
}
