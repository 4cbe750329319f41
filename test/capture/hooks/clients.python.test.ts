import { test } from 'vitest';
import { expectAnsweredOffline, expectSameTraffic, fixture } from './compare';

/** Each tap gets many requests at once. The libraries above them get a few. */
const CLIENTS = [
  ['httpx', 'http', 'httpx', 'many'],
  ['httpx', 'tls', 'httpx2'],
  ['httpx_async', 'http', 'httpx', 'many'],
  ['httpx_async', 'http', 'httpx2'],
  ['aiohttp', 'http', '', 'many'],
  ['urllib3', 'http', '', 'many'],
  ['requests', 'http', ''],
  ['urllib', 'tls', ''],
  ['boto3', 'http', ''],
  ['openai', 'http', ''],
  ['anthropic', 'http', ''],
];

test.for(CLIENTS)('%s over %s sends and gets the same with the hook %s', ([name, transport, ...args]) =>
  expectSameTraffic('python3', fixture(`python/with_${name}.py`), transport, args),
);

test('each of them is answered offline', { timeout: 180_000 }, () =>
  expectAnsweredOffline(
    'python3',
    CLIENTS.map(([name, , module]) => [fixture(`python/with_${name}.py`), module]),
  ),
);
