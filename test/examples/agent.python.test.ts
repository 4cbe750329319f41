import { resolve } from 'node:path';
import { test } from 'vitest';
import { expectPlantedFault } from './planted-fault';

test('the Python example runs with no key', async () => {
  const command = ['python3', '-B', resolve('examples/python/agent.py')];
  await expectPlantedFault(command, { system: 'instructions', history: 'input' });
});
