// `fix`: takes the findings in turn, and keeps for each the best edit that a trial proves.
import { showsFinding } from '../../core/compare/judge';
import { isSameFinding, type Finding } from '../../core/findings/findings';
import type { Fix } from '../../source/site';
import { NOT_IN_CONTROL } from '../choices';
import { wantedFixes } from './candidates';
import { NO_EDITS } from './draft';
import { ChoiceList } from './listing';
import { resultFor, type FindingResult, type Round } from './result';
import { findingsIn, pays, type Attempt, type Search, type Tested } from './search';
import type { PreparedSearch } from './setup';

/** `edit` is the id of the only edit to try, which may be one with a loss. */
export async function fixWithTrial(prepared: PreparedSearch, edit: string | undefined): Promise<Round> {
  const round: Round = { results: [], draft: NO_EDITS };
  await prepared.withSearch(async (search) => {
    const control = await search.control();
    let base = control;
    for (const finding of prepared.findings) {
      if (await search.confirm(base, finding)) {
        const { result, kept } = await fixFinding(finding, base, search, prepared, edit);
        round.results.push(result);
        base = kept ?? base;
      } else if (control.runs.some((run) => showsFinding(finding, run))) {
        round.results.push(resultFor(finding, { status: 'fixed', message: 'It is gone with the edits above.' }));
      } else {
        round.results.push(resultFor(finding, { status: 'open', message: NOT_IN_CONTROL }));
      }
    }
    round.draft = base.draft;
  });
  return round;
}

async function fixFinding(
  logged: Finding,
  base: Tested,
  search: Search,
  { drafts, session }: PreparedSearch,
  edit: string | undefined,
): Promise<{ result: FindingResult; kept?: Attempt }> {
  // Earlier edits have moved the lines that the log names.
  const present = base.draft === NO_EDITS ? [] : findingsIn(base);
  const finding = present.find((other) => isSameFinding(logged, other)) ?? logged;
  const { fixes, advice } = await search.candidates(base.draft, finding);
  const list = new ChoiceList(drafts, base.draft, { session, finding: logged });
  list.offer(fixes);

  const paying = new Map<Fix, Attempt>();
  let isCutShort = false;
  for (const fix of wantedFixes(fixes, edit)) {
    // Once an edit pays, only one that may save clearly more is worth a run.
    const isOutdone = (other: Fix): boolean => other.placement === fix.placement || !list.mayOutdo(fix.id, other.id);
    if ([...paying.keys()].some(isOutdone)) continue;
    const tried = await search.attempt(base, finding, fix);
    if (!tried) {
      isCutShort = true;
      break;
    }
    const attempt = pays(tried.outcome) ? await search.checked(tried) : tried;
    list.record(fix.id, attempt);
    if (pays(attempt.outcome)) paying.set(fix, attempt);
  }

  const choices = list.choices();
  const applied = edit ?? choices.find(({ isRecommended }) => isRecommended)?.id;
  const kept = [...paying].find(([{ id }]) => id === applied)?.[1];
  if (kept) {
    return { result: resultFor(logged, { status: 'fixed', message: kept.outcome.message, applied, choices }), kept };
  }
  const message = fixes.length ? whyNoneIsKept(isCutShort) : (advice?.reason ?? logged.cure);
  return { result: resultFor(logged, { status: 'open', message, choices }) };
}

function whyNoneIsKept(isCutShort: boolean): string {
  return isCutShort
    ? 'The agreed runs were used up before each edit was tried. Try one with --edit.'
    : 'No edit was proven to save anything and lose nothing.';
}
