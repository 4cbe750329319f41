import { defineConfig } from 'vitest/config';

const project = (name, options) => ({ test: { name, testTimeout: 60_000, hookTimeout: 120_000, ...options } });

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      project('unit', {
        include: ['test/**/*.test.ts'],
        exclude: ['test/editor/**', '**/*.python.test.ts', '**/fixtures/**'],
      }),
      project('python', { include: ['test/**/*.python.test.ts'] }),
      project('editor', { include: ['test/editor/*.test.ts'], testTimeout: 180_000, fileParallelism: false }),
    ],
  },
});
