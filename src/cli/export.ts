import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { printable } from './terminal';

export function registerExport(program: Command): void {
  program
    .command('export')
    .description('Print a log or a capture as an exchange log, without credentials')
    .argument('<log...>', 'files or folders')
    .action(async (paths: string[]) => {
      const { exchangeLogLines, readExchanges } = await import('../capture/logs/export');
      const { exchanges, skipped } = await readExchanges(paths);
      for (const { file, line, reason } of skipped) console.error(printable(`Skipped ${file}:${line}: ${reason}`));
      await pipeline(Readable.from(exchangeLogLines(exchanges), { highWaterMark: 1 }), process.stdout, {
        end: false,
      }).catch((error: NodeJS.ErrnoException) => {
        // A reader such as `head` may stop early.
        if (error.code !== 'EPIPE') throw error;
      });
    });
}
