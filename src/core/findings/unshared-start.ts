import { UNSHARED_START } from '../causes/breakpoint-misplaced';
import type { Turn } from '../turns/turn';
import { findingsOf, type Finding } from './findings';

/**
 * A report excuses the first conversation that cannot read a shared start, since it may be a mere rerun. This is the
 * finding that it would have otherwise.
 */
export function excusedStartIn(turns: Turn[]): Finding | undefined {
  const excused = turns.filter(({ excuse }) => excuse?.reason === 'first-repeat');
  return findingsOf(excused.map((turn) => ({ ...turn, faults: [UNSHARED_START] })))[0];
}
