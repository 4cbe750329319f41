import { test } from 'vitest';
import { expectTruePrediction } from './whatif-examples';

test('the saving predicted for the Python example is the one that its fix brings', { timeout: 180_000 }, async () => {
  await expectTruePrediction('examples/python', ['python3', '-B', 'agent.py']);
});
