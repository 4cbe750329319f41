import { describe, test } from 'vitest';
import { expectAnsweredOffline, expectSameTraffic, fixture } from './compare';

/** Each way onto the wire gets many requests at once. The libraries above them get a few. */
const CLIENTS = [
  ['fetch', 'tls', 'many'],
  ['undici', 'http', 'many'],
  ['https', 'tls', 'many'],
  ['bedrock', 'http2', 'many'],
  ['axios', 'http'],
  ['node-fetch', 'http'],
  ['bedrock-invoke', 'tls'],
  ['openai', 'http'],
  ['azure', 'http'],
  ['anthropic', 'http'],
  ['ai-sdk', 'http'],
  ['langchain', 'http'],
  ['vertex', 'http'],
  ['interactions', 'http'],
  ['ollama', 'http'],
];

describe(`on Node ${process.versions.node}`, () => {
  test.for(CLIENTS)('%s over %s sends and gets the same with the hook', ([name, transport, ...args]) =>
    expectSameTraffic(process.execPath, fixture(`node/${name}.mjs`), transport, args),
  );

  test('undici over HTTP/2 is recorded once', () =>
    expectSameTraffic(process.execPath, fixture('node/undici.mjs'), 'tls', ['http2', 'many']));

  test('each of them is answered offline', { timeout: 180_000 }, () =>
    expectAnsweredOffline(
      process.execPath,
      CLIENTS.map(([name]) => [fixture(`node/${name}.mjs`)]),
    ),
  );
});
