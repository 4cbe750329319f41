import { expect, test } from 'vitest';
import { redactCommand } from '../../../src/logs/credentials/command';

test.each([
  [['agent', '--api-key', 'hunter2', '--max-tokens', '9'], 'agent --api-key [redacted] --max-tokens 9'],
  [['env', 'DB_PASSWORD=hunter2', 'agent', '--token=abc'], 'env DB_PASSWORD=[redacted] agent --token=[redacted]'],
  [['sh', '-c', 'agent --password "a b" --model m'], 'sh -c agent --password [redacted] --model m'],
  [['agent', 'postgres://me:pw@db/shop', 'the-key-that-was-sent'], 'agent postgres://[redacted]@db/shop [redacted]'],
  [['node', '--import', 'tsx', '--env-file=.env', 'main.ts'], 'node --import tsx --env-file=.env main.ts'],
])('%j is stored as %s', (command, stored) => {
  expect(redactCommand(command, ['the-key-that-was-sent']).join(' ')).toBe(stored);
});
