import { once } from 'node:events';
import { Option, type Command } from 'commander';
import type { VerifyOptions } from '../api/verify';
import { LOSS_KINDS } from '../core/model/loss';
import { endCommand, startCommand } from '../system/command';
import type { ProgramStart } from '../trial/options';
import { printJson, printSkipped } from './terminal';
import { runTrial, withTrialOptions, type TrialFlags } from './trial-options';

type Flags = TrialFlags & Pick<VerifyOptions, 'loss'> & { interactive?: boolean };

const NOT_PROVEN = 1;
const STDERR = 2;

export function registerVerify(program: Command): void {
  withTrialOptions(program.command('verify'))
    .description('replay a capture on the present code; fail unless its finding is fixed with nothing lost')
    .option('--check <command>', 'a shell command that must pass too, such as your tests')
    .addOption(new Option('--loss <kind>', 'what your edit takes from the model on purpose').choices(LOSS_KINDS))
    .addOption(new Option('--interactive', 'list the questions, for you to send them yourself').conflicts('driver'))
    .action((log: string, flags: Flags) =>
      runTrial(flags, async (options) => {
        const { verify } = await import('../api/verify');
        const interactive = flags.interactive ? runInTerminal : undefined;
        const result = await verify([log], { ...flags, ...options, interactive, onSkipped: printSkipped });
        if (flags.json) printJson(result);
        else (await import('./print-fix')).printVerification(result);
        return result.passed ? 0 : NOT_PROVEN;
      }),
    );
}

async function runInTerminal({ command, cwd, env }: ProgramStart, stop: AbortSignal): Promise<number | undefined> {
  const child = startCommand(command, { cwd, env, stdio: ['inherit', STDERR, STDERR] });
  stop.addEventListener('abort', () => endCommand(child));
  const [code] = (await once(child, 'exit')) as [number | null];
  return code ?? undefined;
}
