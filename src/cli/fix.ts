import type { Command } from 'commander';
import { printJson, printSkipped } from './terminal';
import { runTrial, withTrialOptions, type TrialFlags } from './trial-options';

interface Flags extends TrialFlags {
  edit?: string;
  check?: string;
  dryRun?: boolean;
  trial: boolean;
}

const NOTHING_FIXED = 1;

export function registerFix(program: Command): void {
  withTrialOptions(program.command('fix'))
    .description('try edits for a log’s findings on the real program, and keep those that are proven')
    .option('--edit <id>', 'apply this edit, even if the model loses something by it')
    .option('--check <command>', 'a shell command that an edit must not break (default: the type check and tests)')
    .option('--dry-run', 'list the edits and their diffs; run nothing and change nothing')
    .option('--no-trial', 'apply the first choice without running the program')
    .action((log: string, flags: Flags) =>
      runTrial(flags, async (options) => {
        const { fix } = await import('../api/fix');
        const report = await fix([log], { ...flags, ...options, onSkipped: printSkipped });
        if (flags.json) printJson(report);
        else (await import('./print-fix')).printFix(report, flags.dryRun ?? false);
        const isDone = flags.dryRun || report.files.length > 0 || report.findings.every(({ isAdvisory }) => isAdvisory);
        return isDone ? 0 : NOTHING_FIXED;
      }),
    );
}
