// Compares a simulated request with the earlier turn that it could have reused.
import { changesBetween, type Changes } from '../diff/changes';
import { firstMismatch, type Mismatch } from '../diff/mismatch';
import type { Lineage } from '../lineage/lineage';
import type { Fault } from '../model/fault';
import { cacheOrder } from '../providers/engines';
import { epochOf } from '../turns/epoch';
import type { Simulated, Turn } from '../turns/turn';
import { judgeOnEngine } from './engine';
import { judgeRendered, renderedMismatch } from './rendered';
import { sharedStartLoss } from './shared-start-loss';
import { judge, judgeRefusal, NO_FAULTS, type Judgement } from './verdict';

export type Diagnosis = Judgement & Pick<Turn, 'excuse' | 'sibling' | 'mismatch' | 'epoch'>;

/** `earlier` are all the turns before this one. */
export function diagnose(turn: Simulated, lineage: Lineage, earlier: Turn[]): Diagnosis {
  const { parent, call, prompt } = turn;
  if (!parent && !call.failed) return diagnoseFirst(turn, lineage, earlier);
  const changes = parent ? changesBetween(parent, turn, turn.retoldBlocks) : undefined;
  const { verdict, lost, faults, read } =
    parent && changes && !call.failed ? judgeAgainst(parent, turn, changes, earlier) : judgeRefusal(turn, changes);
  const epoch = epochOf(prompt, parent, changes, earlier.at(-1));
  return {
    verdict,
    lost,
    faults,
    read,
    excuse: null,
    sibling: null,
    mismatch: mismatchOf(turn, faults, changes),
    epoch,
  };
}

/** A turn that continues no other can lose only the start that it shares with another. */
function diagnoseFirst(turn: Simulated, lineage: Lineage, earlier: Turn[]): Diagnosis {
  const { lost, faults, excuse = null, sibling = null, changes } = sharedStartLoss(turn, lineage.recent(), earlier);
  const mismatch = mismatchOf(turn, faults, changes);
  const epoch = epochOf(turn.prompt, null, undefined, earlier.at(-1));
  return { verdict: 'first', lost, faults, read: undefined, excuse, sibling, mismatch, epoch };
}

function judgeAgainst(parent: Turn, turn: Simulated, changes: Changes, earlier: Turn[]): Judgement {
  if (turn.reset) return { verdict: 'reset', lost: 0, faults: NO_FAULTS };
  return judgeRendered(turn, parent, changes, (shown) =>
    turn.rules.engine ? judgeOnEngine(turn, parent, shown, earlier) : judge(turn, parent, shown),
  );
}

function mismatchOf({ call, rules }: Simulated, faults: Fault[], changes: Changes | undefined): Mismatch | null {
  return renderedMismatch(call, faults) ?? (changes ? firstMismatch(changes, cacheOrder(rules)) : null);
}
