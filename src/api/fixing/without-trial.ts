// `fix --dry-run` and `fix --no-trial`, which run nothing.
import type { Finding } from '../../core/findings/findings';
import type { Session } from '../../core/session';
import { predictedSaving, type PlannedEdit } from '../../core/whatif/predicted-saving';
import { wantedFixes } from './candidates';
import { NO_EDITS, type Drafts } from './draft';
import { ChoiceList } from './listing';
import { resultFor, type Round } from './result';
import { LEAST_SAVING } from './search';

const UNTRIED = 'The edit was applied untried. Run cacheblame verify before you rely on it.';

const SAVES_NOTHING = 'What-if expects the edit to save nothing, so it was not applied.';

/** With `applies`, each finding gets the edit with that id, or its first that loses nothing. */
export function fixWithoutTrial(
  drafts: Drafts,
  session: Session,
  findings: Finding[],
  { applies, edit }: { applies: boolean; edit: string | undefined },
): Round {
  const round: Round = { results: [], draft: NO_EDITS };
  const useless = applies && edit === undefined ? notWorthFixing(drafts, session, findings) : [];
  for (const finding of findings) {
    const { fixes, advice } = drafts.candidates(round.draft, finding);
    const list = new ChoiceList(drafts, round.draft, { session, finding });
    list.offer(fixes);
    const choices = list.choices();
    const [fix] = wantedFixes(fixes, edit);
    if (useless.includes(finding)) {
      round.results.push(resultFor(finding, { status: 'open', message: SAVES_NOTHING, choices }));
    } else if (fix && applies) {
      round.draft = drafts.withFix(round.draft, fix);
      round.results.push(resultFor(finding, { status: 'untried', message: UNTRIED, applied: fix.id, choices }));
    } else {
      const message = fixes.length ? 'Nothing was applied.' : (advice?.reason ?? finding.cure);
      round.results.push(resultFor(finding, { status: 'open', message, choices }));
    }
  }
  return round;
}

/**
 * The findings whose edit adds too little to what the other edits save. Priced alone, a marker and a reminder that pay
 * only together would both be left out.
 */
function notWorthFixing(drafts: Drafts, session: Session, findings: Finding[]): Finding[] {
  const edits: PlannedEdit[] = [];
  for (const finding of findings) {
    const fix = drafts.candidates(NO_EDITS, finding).fixes.find(({ loss }) => !loss);
    if (fix) edits.push({ finding, fix });
  }
  let kept = edits;
  for (const edit of edits.toReversed()) {
    const rest = kept.filter((other) => other !== edit);
    const withIt = predictedSaving(session, kept);
    const withoutIt = predictedSaving(session, rest);
    if (withIt !== null && withoutIt !== null && withIt - withoutIt < LEAST_SAVING) kept = rest;
  }
  return edits.filter((edit) => !kept.includes(edit)).map(({ finding }) => finding);
}
