// What a reader should know of a comparison, though it does not fail it.
import { excerpt, list, plural, quote } from '../base/format';
import type { Finding } from '../findings/findings';
import type { Gate } from '../gate/gate';
import type { CauseId } from '../model/evidence';
import { modelKey } from '../providers';
import type { MissingText } from '../reruns/missing-text';
import { LONGEST_TEXT } from '../reruns/missing';
import type { Rerun } from '../reruns/rerun';
import type { Turn } from '../turns/turn';
import { newToolFailures } from './breakage';
import type { ComparedFault } from './comparison';

const MOST_NUMBERS = 5;

const NEVER_CUT = 'The last run never cut its history, so it does not show how the code cuts a longer one.';
const MOST_LISTED = 6;

export function faultNotes(faults: ComparedFault[], first: Gate, last: Gate): string[] {
  return [
    ...(first.offences.length ? [] : ['The first run has no finding, so there was nothing to fix.']),
    ...(isNeverCut(faults, last) ? [NEVER_CUT] : []),
    ...first.excused.filter(({ finding }) => finding.lost > 0).map(({ finding }) => chanceNote(finding)),
  ];
}

export function numberNotes(edited: MissingText[]): string[] {
  const texts = new Set(edited.map(({ sentence }) => quote(sentence.shown, LONGEST_TEXT)));
  return [...texts].slice(0, MOST_NUMBERS).map((text) => `The last run has another number in ${text}`);
}

export function rerunNotes(rerun: Rerun, unreached: number[]): string[] {
  const { before, after, pairs } = rerun;
  const notes = [...modelNote(pairs), ...failureNote(rerun)];
  if (unreached.length) {
    const turns = `${unreached.length > 1 ? 'turns' : 'turn'} ${list(unreached.map(String), MOST_LISTED)}`;
    notes.push(`The last run does not repeat ${turns} of the first, so only standing text was looked for there.`);
  }
  if (before.length !== after.length) {
    notes.push(
      `The first run has ${plural(before.length, 'turn')} and the last ${after.length}, so their sums differ.`,
    );
  }
  if ([...before, ...after].some(({ prompt }) => prompt.missing.length > 0)) {
    notes.push('A log lacks part of its prompts, so missing text could not be looked for in full.');
  }
  return notes;
}

export function launchNote(file: string, turns: Turn[]): string[] {
  const times = [...new Set(turns.flatMap(({ call }) => call.exchange.launch?.time ?? []))].map(String);
  return times.length > 1
    ? [`${file} holds ${times.length} runs, which count as one. Their launch times are ${list(times, MOST_LISTED)}.`]
    : [];
}

function modelNote(pairs: Rerun['pairs']): string[] {
  for (const [earlier, later] of pairs) {
    const from = earlier.prompt.model;
    const to = later.prompt.model;
    if (from && to && modelKey(from) !== modelKey(to)) {
      return [`The last run asks for ${excerpt(to)} where the first asked for ${excerpt(from)}.`];
    }
  }
  return [];
}

function failureNote(rerun: Rerun): string[] {
  const failures = newToolFailures(rerun);
  if (!failures) return [];
  return [`${plural(failures, 'tool call')} failed that did not in the first run. Check that the agent still works.`];
}

function chanceNote({ title, cause }: Finding): string {
  return `The first run also lost tokens for a reason outside the code: ${title} (${cause}).`;
}

function isNeverCut(faults: ComparedFault[], { offences }: Gate): boolean {
  const isCut = ({ cause }: { cause: CauseId }): boolean => cause === 'history-trimmed';
  return (
    faults.some((fault) => isCut(fault) && fault.status === 'cured') && !offences.some(({ finding }) => isCut(finding))
  );
}
