import type { Command } from 'commander';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printJson, printSkipped } from './terminal';

export function registerWhatif(program: Command): void {
  program
    .command('whatif')
    .description('replay a log with each fix applied, and compare tool layouts')
    .argument('<log...>', 'log files or folders')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(
      async (
        logs: string[],
        { format, template, prices, json }: { format?: string; template?: string; prices?: string; json?: boolean },
      ) => {
        const { replayLogs } = await import('../api/whatif');
        const { session, result } = await replayLogs(logs, { format, template, prices, onSkipped: printSkipped });
        if (json) printJson(result);
        else (await import('./print-whatif')).printWhatIf(result, session);
      },
    );
}
