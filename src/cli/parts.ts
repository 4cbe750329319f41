import type { Command } from 'commander';
import type { PartsOptions } from '../api/parts';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printJson, printSkipped } from './terminal';
import { turnNumber } from './turn-number';

export function registerParts(program: Command): void {
  program
    .command('parts')
    .description('rank what fills the prompt by what it cost')
    .argument('<log...>', 'log files or folders')
    .option('--turn <n>', 'count only this turn', turnNumber)
    .option('--show <part>', 'print the text of the part with this name')
    .option('--source <dir>', 'find the lines of code in this folder')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (logs: string[], { json, ...options }: PartsOptions & { json?: boolean }) => {
      const report = await (await import('../api/parts')).parts(logs, { ...options, onSkipped: printSkipped });
      if (json) printJson(report);
      else (await import('./print-parts')).printParts(report);
    });
}
