import { InvalidArgumentError, type Command } from 'commander';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printJson, printSkipped } from './terminal';

interface Options {
  launch?: number;
  source?: string;
  format?: string;
  template?: string;
  prices?: string;
  json?: boolean;
}

const NOT_PROVEN = 1;

export function registerCompare(program: Command): void {
  program
    .command('compare')
    .description('set runs side by side; fail if the last has a finding, or lacks text that the first sent')
    .argument('<before>', 'the log of the first run')
    .argument('<after...>', 'the logs of later runs')
    .option('--launch <time>', 'of the runs in the first log, only the one that was started then', parseLaunch)
    .option('--source <dir>', 'the code of the last run; a finding that lint still warns of is not fixed')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (before: string, after: string[], { launch, source, format, template, prices, json }: Options) => {
      const { compare } = await import('../api/compare');
      const first = launch === undefined ? before : { file: before, launch };
      const comparison = await compare([first, ...after], {
        source,
        format,
        template,
        prices,
        onSkipped: printSkipped,
      });
      if (json) printJson(comparison);
      else (await import('./print-comparison')).printComparison(comparison);
      if (!comparison.passed) process.exitCode = NOT_PROVEN;
    });
}

function parseLaunch(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give one of the times that compare lists for this log.');
  return Number(text);
}
