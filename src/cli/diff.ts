import type { Command } from 'commander';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printJson, printSkipped } from './terminal';
import { turnNumber } from './turn-number';

interface Options {
  turn?: number;
  against?: number;
  format?: string;
  template?: string;
  prices?: string;
  json?: boolean;
}

export function registerDiff(program: Command): void {
  program
    .command('diff')
    .description('show the token diff of two turns; by default where the costliest finding cost the most')
    .argument('<log>', 'a log file or folder, or the earlier of two request files')
    .argument('[request]', 'the later request file')
    .option('--turn <n>', 'the turn to show', turnNumber)
    .option('--against <m>', 'the turn to compare it with', turnNumber)
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (log: string, other: string | undefined, options: Options) => {
      const { diff } = await import('../api/diff');
      const view = await diff(other === undefined ? [log] : [log, other], { ...options, onSkipped: printSkipped });
      if (options.json) printJson(view);
      else (await import('./print-diff')).printDiff(view);
    });
}
