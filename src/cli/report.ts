import type { Command } from 'commander';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printJson } from './terminal';

interface Options {
  source?: string;
  format?: string;
  template?: string;
  prices?: string;
  json?: boolean;
}

export function registerReport(program: Command): void {
  program
    .command('report')
    .description('list the turns, findings and totals of a log')
    .argument('<log...>', 'log files or folders')
    .option('--source <dir>', 'find the lines of code in this folder')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (logs: string[], { source, format, template, prices, json }: Options) => {
      const report = await (await import('../api/report')).report(logs, { source, format, template, prices });
      if (json) printJson(report);
      else (await import('./print-report')).printReport(report, source !== undefined);
    });
}
