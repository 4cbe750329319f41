// `fix --dry-run` and `fix --no-trial`, which run nothing.
import type { Finding } from '../../core/findings/findings';
import type { Session } from '../../core/session';
import { candidatesFor } from './candidates';
import { NO_EDITS, type Drafts } from './draft';
import { ChoiceList } from './listing';
import { resultFor, type Round } from './result';

const UNTRIED = 'The edit was applied untried. Run cacheblame verify before you rely on it.';

/** With `applies`, each finding gets the edit with that id, or its first that loses nothing. */
export function fixWithoutTrial(
  drafts: Drafts,
  session: Session,
  findings: Finding[],
  { applies, edit }: { applies: boolean; edit: string | undefined },
): Round {
  const round: Round = { results: [], draft: NO_EDITS };
  for (const finding of findings) {
    drafts.show(round.draft);
    const { fixes, advice } = candidatesFor(drafts.project.workspace, finding);
    const list = new ChoiceList(drafts, round.draft, { session, finding });
    list.offer(fixes);
    const choices = list.choices();
    const fix = fixes.find(({ id, loss }) => (edit === undefined ? !loss : id === edit));
    if (fix && applies) {
      round.draft = drafts.withFix(round.draft, fix);
      round.results.push(resultFor(finding, { status: 'untried', message: UNTRIED, applied: fix.id, choices }));
    } else {
      const message = fixes.length ? 'Nothing was applied.' : (advice?.reason ?? finding.cure);
      round.results.push(resultFor(finding, { status: 'open', message, choices }));
    }
  }
  return round;
}
