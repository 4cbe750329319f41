import { InvalidArgumentError, type Command } from 'commander';
import type { ProblemOptions } from '../api/options';
import type { Source } from '../core/model/exchange';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printSkipped } from './terminal';

export function registerBrief(program: Command): void {
  program
    .command('brief')
    .description('print a task for a coding agent: one finding’s evidence, lines, rules and proof')
    .argument('[log]', 'a log file or folder; without one, lint alone is the evidence')
    .option('--source <dir>', 'the folder with the source', '.')
    .option('--finding <which>', 'a cause, an id, or a place in the report such as 2 (default: the costliest)')
    .option('--at <file:line>', 'the finding on this line of the source', parseLine)
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .action(async (log: string | undefined, options: ProblemOptions) => {
      const { brief } = await import('../api/brief');
      const logs = log === undefined ? [] : [log];
      process.stdout.write(await brief(logs, { ...options, program: ownCommand(), onSkipped: printSkipped }));
    });
}

/** An installed command is started through a link of its name. A checkout or the extension has only the script. */
export function ownCommand(): string[] {
  const script = process.argv[1] ?? '';
  return script.endsWith('.js') ? ['node', script] : ['cacheblame'];
}

function parseLine(text: string): Source {
  const [, file, line] = /^(.+):([1-9]\d*)$/.exec(text) ?? [];
  if (!file) throw new InvalidArgumentError('Write a file and a line, such as src/prompt.ts:12.');
  return { file, line: Number(line) };
}
