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
      const [{ openSession }, { reportOf }] = await Promise.all([import('./session'), import('../core/report')]);
      const session = await openSession(logs, prices);
      const report = reportOf(session.turns(), session.skipped);
      if (source) report.findings = await (await import('./locate')).locate(report.findings, source);
      // The evidence is prompt text for the search in the source, and no part of the output.
      if (json)
        printJson({
          ...report,
          findings: report.findings.map((finding) => ({ ...finding, evidence: undefined, faults: undefined })),
        });
      else (await import('./print-report')).printReport(report, source !== undefined);
    });
}
