import type { Command } from 'commander';
import { ownCommand } from './brief';

interface Options {
  source: string;
  logs?: string[];
  prices?: string;
}

export function registerMcp(program: Command): void {
  program
    .command('mcp')
    .description('serve findings, diffs, edits and comparisons to a coding agent, on standard input and output')
    .option('--source <dir>', 'the workspace', '.')
    .option('--logs <path...>', 'logs, or folders of captures, outside the workspace that may also be read')
    .option('--prices <file>', 'a JSON file of your own prices')
    .action(async ({ source, logs = [], prices }: Options) => {
      const { serve } = await import('../mcp/server');
      await serve({ source, logs, prices, program: ownCommand() });
    });
}
