import type { Command } from 'commander';
import { printJson } from './terminal';

export function registerReport(program: Command): void {
  program.command('report').argument('<log...>').option('--json').action(async (logs: string[]) => {
    const { openSession } = await import('./session');
    const { reportOf } = await import('../core/report');
    const session = await openSession(logs);
    printJson(reportOf(session.turns(), session.skipped));
  });
}
