import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { printSkipped } from './terminal';

export function registerExport(program: Command): void {
  program
    .command('export')
    .description('print a log or a capture as an exchange log, without credentials')
    .argument('<log...>', 'log files or folders')
    .action(async (paths: string[]) => {
      const { exchangeLogLines, readExchanges } = await import('../logs/export');
      const { exchanges, skipped } = await readExchanges(paths);
      printSkipped(skipped);
      await pipeline(Readable.from(exchangeLogLines(exchanges), { highWaterMark: 1 }), process.stdout, {
        end: false,
      });
    });
}
