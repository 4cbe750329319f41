import { InvalidArgumentError, type Command } from 'commander';
import { printJson, printSkipped } from './terminal';

interface Options {
  turn?: number;
  against?: number;
  prices?: string;
  json?: boolean;
}

export function registerDiff(program: Command): void {
  program
    .command('diff')
    .description('show the token diff of two turns; by default the first miss against its parent')
    .argument('<log>', 'a log file or folder, or the earlier of two request files')
    .argument('[request]', 'the later request file')
    .option('--turn <n>', 'the turn to show', turnNumber)
    .option('--against <m>', 'the turn to compare it with', turnNumber)
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON')
    .action(async (log: string, other: string | undefined, options: Options) => {
      const { openSession } = await import('./session');
      const { filePair, pairOf, telling } = await import('../core/view/pair');
      const { diffView } = await import('../core/view/diff-view');
      const { printDiff } = await import('./print-diff');
      const session = await openSession(other === undefined ? [log] : [log, other], options.prices);
      printSkipped(session.skipped);
      const chosen = other !== undefined && !options.turn ? filePair(session.turns(), log, other) : undefined;
      const n = options.turn ?? chosen?.turn ?? telling(session.turns(), 'first')?.n;
      if (n === undefined) throw new Error(`${log} has no turns to compare.`);
      const view = diffView(pairOf(session, n, options.against ?? chosen?.against));
      if (options.json) printJson({ version: 1, ...view });
      else printDiff(view);
    });
}

function turnNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Turns are numbered from 1.');
  return Number(text);
}
