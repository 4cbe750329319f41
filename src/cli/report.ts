import type { Command } from 'commander';
import { printJson } from './terminal';

interface Options {
  source?: string;
  prices?: string;
  json?: boolean;
}

export function registerReport(program: Command): void {
  program
    .command('report')
    .description('list the turns, findings and totals of a log')
    .argument('<log...>', 'log files or folders')
    .option('--source <dir>', 'find the lines of code in this folder')
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (logs: string[], { source, prices, json }: Options) => {
      const report = await (await import('../api/report')).report(logs, { source, prices });
      if (json) printJson(report);
      else (await import('./print-report')).printReport(report, source !== undefined);
    });
}
