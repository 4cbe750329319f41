import { cpSync } from 'node:fs';
import { expect } from 'vitest';
import { tempFolder } from '../capture/harness';
import { cacheblame } from './product';

/** Runs an example, applies the real fix, runs it again, and holds the predicted saving against the two reports. */
export async function expectTruePrediction(example, command) {
  const folder = tempFolder();
  cpSync(example, folder, { recursive: true });
  const done = async (...args) => {
    const { code, stdout, stderr } = await cacheblame(folder, args);
    expect(code, stderr + stdout).toBe(0);
    return stdout;
  };
  const costOf = async (log) => {
    await done('run', '--offline', '--out', log, '--', ...command);
    return JSON.parse(await done('report', log, '--json')).totals.usd;
  };

  const faulty = await costOf('faulty.jsonl');
  const { scenarios, savings } = JSON.parse(await done('whatif', 'faulty.jsonl', '--json'));
  const failed = await cacheblame(folder, ['check', 'faulty.jsonl', '--source', '.']);
  expect(failed.code).toBe(1);
  expect(failed.stdout).toMatch(/^::error file=prompt\.(ts|py),line=\d+,title=Clock in system prompt::/m);

  await done('fix', 'faulty.jsonl', '--yes');
  const saved = faulty - (await costOf('fixed.jsonl'));
  const predicted = scenarios.find(({ id }) => id === 'move-to-reminder').savedUsd;
  expect(saved).toBeGreaterThan(faulty / 2);
  expect(Math.abs(predicted / saved - 1)).toBeLessThan(0.05);
  expect(savings.map(({ savedUsd }) => savedUsd)).toEqual([predicted]);
  await done('check', 'fixed.jsonl', '--min-hit-rate', '80%');
}
