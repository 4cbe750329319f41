import type { Command } from 'commander';
import { ownCommand } from './brief';
import { formatOption } from './format-option';
import { templateOption } from './template-option';

interface Options {
  source: string;
  logs?: string[];
  format?: string;
  template?: string;
  prices?: string;
}

export function registerMcp(program: Command): void {
  program
    .command('mcp')
    .description('serve findings, diffs, edits and comparisons to a coding agent, on standard input and output')
    .option('--source <dir>', 'the workspace', '.')
    .option('--logs <path...>', 'logs, or folders of captures, outside the workspace that may also be read')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .action(async ({ source, logs = [], format, template, prices }: Options) => {
      const { serve } = await import('../mcp/server');
      await serve({ source, logs, format, template, prices, program: ownCommand() });
    });
}
