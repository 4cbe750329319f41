import { Option, type Command } from 'commander';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printJson, printLine, printSkipped } from './terminal';

interface Options {
  source?: string;
  format?: string;
  template?: string;
  prices?: string;
  json?: boolean;
  html?: string;
  prompts: boolean;
}

const HOLDS_PROMPTS = 'It holds prompts, tool results and replies. --no-prompts leaves them out.';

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
    .addOption(new Option('--html <file>', 'write the cache map and the findings as one page').conflicts('json'))
    .option('--no-prompts', 'leave all prompt text out of that page')
    .action(async (logs: string[], { source, format, template, prices, json, html, prompts }: Options) => {
      if (html !== undefined) {
        const { htmlReport } = await import('../api/html-report');
        await htmlReport(logs, html, { source, format, template, prices, prompts, onSkipped: printSkipped });
        printLine(`Wrote ${html}. ${prompts ? HOLDS_PROMPTS : 'It holds no prompt text.'}`);
        return;
      }
      if (!prompts) throw new Error('--no-prompts works only with --html.');
      const report = await (await import('../api/report')).report(logs, { source, format, template, prices });
      if (json) printJson(report);
      else (await import('./print-report')).printReport(report, source !== undefined);
    });
}
