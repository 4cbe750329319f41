// Turns ways to edit the code into the fixes that are offered.
import { EditPlan } from '../edit/plan';
import { attempt, Refusal, refuse } from '../edit/refusal';
import type { Fix, Remedies } from '../site';

/** A fix whose edits are still to be worked out. `write` calls `refuse` where it does not fit the code. */
export interface ProposedFix extends Omit<Fix, 'edits'> {
  write: (plan: EditPlan) => void;
}

/** The candidates that fit, without repeats. Where none does, the first one's reason is followed by `byHand`. */
export function offer(candidates: ProposedFix[], byHand: NonNullable<Remedies['advice']>): Remedies {
  const fixes: Fix[] = [];
  const refusals: Refusal[] = [];
  for (const candidate of candidates) {
    const fix = attempt(() => fixOf(candidate));
    if (fix instanceof Refusal) refusals.push(fix);
    else if (!fixes.some(({ edits }) => JSON.stringify(edits) === JSON.stringify(fix.edits))) fixes.push(fix);
  }
  if (fixes.length) return { fixes };
  return { fixes, advice: { ...byHand, reason: `${refusals[0]?.message ?? ''} ${byHand.reason}`.trim() } };
}

/** The same, for edits that need no excuse where they do not fit. */
export function fixesOf(candidates: ProposedFix[]): Fix[] {
  return offer(candidates, { reason: '' }).fixes;
}

function fixOf({ write, ...description }: ProposedFix): Fix {
  const plan = new EditPlan();
  write(plan);
  const edits = plan.finish();
  if (!edits.length) refuse('The code has this edit already.');
  return { ...description, edits };
}
