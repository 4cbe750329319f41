import { test } from 'vitest';
import { expectAnsweredOffline, expectSameTraffic, fixture } from './compare';

const CLIENTS = [
  ['httpx', 'http', 'httpx'],
  ['httpx', 'tls', 'httpx2'],
  ['httpx_async', 'http', 'httpx'],
  ['httpx_async', 'http', 'httpx2'],
  ['aiohttp', 'http', ''],
  ['urllib3', 'http', ''],
  ['requests', 'http', ''],
  ['urllib', 'tls', ''],
  ['boto3', 'http', ''],
  ['openai', 'http', ''],
  ['anthropic', 'http', ''],
];

test.for(CLIENTS)('%s over %s sends and gets the same with the hook %s', ([name, transport, module]) =>
  expectSameTraffic('python3', fixture(`python/with_${name}.py`), transport, [module]),
);

test.for(CLIENTS)('%s is answered offline (%s %s)', ([name, , module]) =>
  expectAnsweredOffline('python3', fixture(`python/with_${name}.py`), [module]),
);
