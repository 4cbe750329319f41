import { InvalidArgumentError, type Command } from 'commander';
import type { CheckOptions } from '../api/check';
import type { Allowance } from '../core/gate/gate';
import { CAUSE_IDS } from '../core/model/evidence';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printSkipped } from './terminal';

const CHECK_FAILED = 1;

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('fail when the agent’s code breaks its cache: a gate for CI')
    .argument('<log...>', 'log files or folders')
    .option('--min-hit-rate <rate>', 'also fail under this hit rate, such as 80% or 0.8', parseRate)
    .option('--max-waste <usd>', 'also fail when more dollars than this were wasted', parseDollars)
    .option('--allow <causes>', 'causes that do not fail the check, separated by commas', parseCauses)
    .option('--lock <file>', 'also fail on tools or a system prompt that this lock file does not list')
    .option('--baseline <file>', 'fail only on findings that this file does not list')
    .option('--update', 'write the lock file and the baseline from this log')
    .option('--source <dir>', 'also fail on lint warnings in the code that sent the log, and annotate its lines')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .action(async (logs: string[], options: CheckOptions) => {
      const [{ check }, { printCheck }] = await Promise.all([import('../api/check'), import('./print-check')]);
      const result = await check(logs, { ...options, onSkipped: printSkipped });
      printCheck(result, options.source);
      if (!result.passed) process.exitCode = CHECK_FAILED;
    });
}

function parseRate(text: string): number {
  const [, figure, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  const rate = Number(figure) / (percent ? 100 : 1);
  if (!(rate <= 1)) throw new InvalidArgumentError('Give a percentage such as 80%, or a share such as 0.8.');
  return rate;
}

function parseDollars(text: string): number {
  if (!/^\$?\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('Give an amount in dollars, such as 0.05.');
  return Number(text.replace('$', ''));
}

function parseCauses(text: string, earlier: Allowance[] = []): Allowance[] {
  const causes = text.split(',').map((name) => {
    const cause = [...CAUSE_IDS, 'refused' as const].find((id) => id === name.trim());
    if (!cause) throw new InvalidArgumentError(`The causes are ${CAUSE_IDS.join(', ')}; or give refused.`);
    return cause;
  });
  return [...earlier, ...causes];
}
