import type { Command } from 'commander';
import { formatOption } from './format-option';
import { printSkipped } from './terminal';

export function registerExport(program: Command): void {
  program
    .command('export')
    .description('print a log or a capture as an exchange log, without credentials')
    .argument('<log...>', 'log files or folders')
    .addOption(formatOption())
    .action(async (paths: string[], { format }: { format?: string }) => {
      const { exchangeLogLines, readExchanges } = await import('../logs/export');
      const { exchanges, skipped } = await readExchanges(paths, format);
      printSkipped(skipped);
      const { pipeline } = await import('node:stream/promises');
      await pipeline(exchangeLogLines(exchanges), process.stdout, { end: false });
    });
}
