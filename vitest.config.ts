import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

const alias = { './o200k': resolve('test/core/built-vocabulary.ts') };
const project = (name, options) => ({ test: { name, alias, testTimeout: 60_000, hookTimeout: 120_000, ...options } });

// The hooks' tests that need Python or Bun. Those for Node are unit tests.
const HOOKS = '{test/capture/hooks,test/trial/drive}/*.{python,bun}.test.ts';

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      project('unit', {
        include: ['test/**/*.test.ts'],
        exclude: ['test/{editor,engine,faults,windows}/**', '**/*.{python,bun}.test.ts', '**/fixtures/**'],
      }),
      project('python', { include: ['test/**/*.python.test.ts'], exclude: [HOOKS] }),
      project('hooks', { include: [HOOKS] }),
      project('engine', { include: ['test/engine/*.test.ts'] }),
      project('editor', { include: ['test/editor/*.test.ts'], testTimeout: 300_000, fileParallelism: false }),
      project('windows', {
        include: ['test/windows/*.test.ts'],
        globalSetup: 'test/windows/setup.ts',
        testTimeout: 300_000,
      }),
      project('faults', { include: ['test/faults/*.test.ts'], testTimeout: 300_000, fileParallelism: false }),
    ],
  },
});
