import { expect, test } from 'vitest';
import { redactCommand } from '../../../src/logs/credentials/command';

test.each([
  [['agent', '--api-key', 'hunter2', '--max-tokens', '9'], 'agent --api-key [redacted] --max-tokens 9'],
  [['env', 'DB_PASSWORD=hunter2', 'agent', '--token=abc'], 'env DB_PASSWORD=[redacted] agent --token=[redacted]'],
  [['sh', '-c', 'agent --password "a b" --model m'], 'sh -c agent --password [redacted] --model m'],
  [['agent', 'postgres://me:pw@db/shop', 'the-key-that-was-sent'], 'agent postgres://[redacted]@db/shop [redacted]'],
  [['node', '--import', 'tsx', '--env-file=.env', 'main.ts'], 'node --import tsx --env-file=.env main.ts'],
  [['python', 'a.py', '-p', 'hunter2', '-k', 'abc'], 'python a.py -p [redacted] -k [redacted]'],
  [['node', 'a.js', '--provider', 'gemini', '-p', 'a b c'], 'node a.js --provider gemini -p [redacted]'],
  [['agent', '-p', '12345678', '-pS3cret', '-p=pw'], 'agent -p [redacted] -p[redacted] -p=[redacted]'],
  [['mysql', '-psecret'], 'mysql -p[redacted]'],
  [['sh', '-c', 'mkdir -p out && agent -p "a b"; ls'], 'sh -c mkdir -p out && agent -p [redacted]; ls'],
  [['curl', '-u', 'me:pw', '-H', 'Authorization: Bearer abc'], 'curl -u [redacted] -H Authorization: [redacted]'],
  [['sh', '-c', `curl -H 'x-api-key: abc' url`], `sh -c curl -H 'x-api-key: [redacted]' url`],
  [
    ['agent', '--header', 'Bearer abc', '{"password":"pw"}'],
    'agent --header Bearer [redacted] {"password":"[redacted]"}',
  ],
])('%j is stored as %s', (command, stored) => {
  expect(redactCommand(command, ['the-key-that-was-sent']).join(' ')).toBe(stored);
});

test.each([
  [['next', 'dev', '-p', '3000', '-k', '5']],
  [['docker', 'run', '-u', '1000:1000', '-p', '127.0.0.1:80:8080', 'agent']],
  [['claude', '--model', 'opus', '-p', 'prompt']],
  [['sh', '-c', 'claude -p "Explain this" | tee out']],
  [['node', '-p', 'process.version']],
  [['python', '-m', 'pytest', '-p', 'no:cacheprovider', '-k', 'agent']],
  [['agent', '-port', '80', '-path=here']],
  [['python', 'a.py', '-p', 'the question']],
])('%j is stored whole', (command) => {
  expect(redactCommand(command, [], (value) => value === 'the question')).toEqual(command);
});
