import type { Command } from 'commander';
import { printJson, printSkipped } from './terminal';

const NOT_PROVEN = 1;

export function registerCompare(program: Command): void {
  program
    .command('compare')
    .description('set runs side by side; fail if the last has a fault, or lacks text that the first sent')
    .argument('<before>', 'the log of the first run')
    .argument('<after...>', 'the logs of later runs')
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (before: string, after: string[], { prices, json }: { prices?: string; json?: boolean }) => {
      const { compare } = await import('../api/compare');
      const comparison = await compare([before, ...after], { prices, onSkipped: printSkipped });
      if (json) printJson(comparison);
      else (await import('./print-comparison')).printComparison(comparison);
      if (!comparison.passed) process.exitCode = NOT_PROVEN;
    });
}
