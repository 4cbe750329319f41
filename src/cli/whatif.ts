import type { Command } from 'commander';
import { printJson, printSkipped } from './terminal';

export function registerWhatif(program: Command): void {
  program
    .command('whatif')
    .description('replay a log with each fix applied, and compare tool layouts')
    .argument('<log...>', 'log files or folders')
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (logs: string[], { prices, json }: { prices?: string; json?: boolean }) => {
      const [{ openSession }, { whatIf }, { loadout }, { compactionWarnings }] = await Promise.all([
        import('./session'),
        import('../core/whatif/whatif'),
        import('../core/loadout/loadout'),
        import('../core/loadout/compaction'),
      ]);
      const session = await openSession(logs, prices);
      printSkipped(session.skipped);
      if (!session.turns().length) throw new Error('There is nothing to replay: the log has no turns.');
      const result = { ...whatIf(session), loadout: loadout(session), warnings: compactionWarnings(session.turns()) };
      if (json) printJson(result);
      else (await import('./print-whatif')).printWhatIf(result, session.findings());
    });
}
