import type { Command } from 'commander';
import { formatOption } from './format-option';
import type { LintFlags } from './lint-folder';
import { templateOption } from './template-option';

export function registerLint(program: Command): void {
  program
    .command('lint')
    .description('find what breaks the cache in source code')
    .argument('<dir>', 'the folder with the source')
    .option('--log <log>', 'add the evidence of a log file or folder')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices, for --log')
    .option('--fix', 'apply the safe fixes; with --log, only for its findings')
    .option('--json', 'print JSON')
    .action(async (folder: string, options: LintFlags) => (await import('./lint-folder')).lintFolder(folder, options));
}
