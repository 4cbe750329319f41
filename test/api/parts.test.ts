import { expect, test, vi } from 'vitest';
import { parts } from '../../src/api/parts';
import { partTextsOf } from '../../src/core/parts/text';

vi.mock('../../src/core/parts/text', { spy: true });
vi.mock('../../src/api/source', () => ({ openSource: async () => ({ locatePart: () => undefined }) }));

test('to find the lines of its parts, a turn is laid out once', async () => {
  const report = await parts(['examples/demo.jsonl'], { source: 'examples/typescript' });
  const lastTurns = new Set(report.parts.map(({ lastTurn }) => lastTurn));
  expect(report.parts.length).toBeGreaterThan(lastTurns.size);
  expect(partTextsOf).toHaveBeenCalledTimes(lastTurns.size);
});
