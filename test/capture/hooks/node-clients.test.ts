import { describe, test } from 'vitest';
import { expectAnsweredOffline, expectSameTraffic, fixture } from './compare';

const CLIENTS = [
  ['fetch', 'tls'],
  ['undici', 'http'],
  ['https', 'tls'],
  ['axios', 'http'],
  ['node-fetch', 'http'],
  ['bedrock', 'http2'],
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
  test.for(CLIENTS)('%s over %s sends and gets the same with the hook', ([name, transport]) =>
    expectSameTraffic(process.execPath, fixture(`node/${name}.mjs`), transport),
  );

  test('undici over HTTP/2 is recorded once', () =>
    expectSameTraffic(process.execPath, fixture('node/undici.mjs'), 'tls', ['http2']));

  test.for(CLIENTS)('%s is answered offline', ([name]) =>
    expectAnsweredOffline(process.execPath, fixture(`node/${name}.mjs`)),
  );
});
