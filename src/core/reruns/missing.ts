// Text that the model got in one run, and does not get, or gets late, in another.
import { toolName } from '../apis/message';
import { excerpt } from '../base/format';
import type { Content } from '../model/block';
import { blocksOf } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { questionOf } from './counterparts';
import type { MissingText } from './missing-text';
import { searchPair, type PairResult, type SearchContext } from './pair-search';
import { RequestText } from './request-text';
import { distinctBlocks, sentencesSent, type Rerun } from './rerun';
import { shortenedResults } from './results';
import { sentencesIn, sentencesOf, type Sentence } from './sentences';
import { StandingText } from './standing';
import { toolsOf } from './tools';
import { wrongValues } from './values';

export const LONGEST_TEXT = 400;

const SUFFIXES: Record<MissingText['kind'], string> = {
  absent: '',
  history: '',
  stale: ' (no longer current)',
  withdrawn: ' (no longer holds, but is never taken back)',
  coarser: ' (less precise)',
  edited: ' (has another number)',
  demoted: ' (no longer in the system prompt)',
};

/** Every sentence of the first run that the second does not give the model, as it was and where it was needed. */
export function missingTextIn(rerun: Rerun): MissingText[] {
  // If the later log lacks part of its prompts, the text may be in that part.
  if (rerun.after.some(({ prompt }) => prompt.missing.length > 0)) return [];
  const knownForms = new Set(sentencesSent(rerun.before).map(({ form }) => form));
  const allBlocks = distinctBlocks(rerun.after, (prompt) => [...prompt.deferred, ...blocksOf(prompt)]);
  const context: SearchContext = {
    knownForms,
    standing: new StandingText(rerun.before),
    anywhere: new RequestText(allBlocks, knownForms),
    wordsSeen: new Set(),
    shortenedResults: shortenedResults(rerun),
  };
  const found = searchPairs(rerun, context);
  const otherVersions = found.flatMap((one) => one.otherVersions);
  const missing = [
    ...found.flatMap((one) => one.missing),
    ...wrongValues(otherVersions, rerun),
    ...missingStandingText(rerun, context),
    ...unasked(rerun),
  ];
  return missing.filter(({ sentence }) => !sentence.isPointer);
}

/** A line for each missing sentence. A sentence with wrong values is listed once, in its first version. */
export function describeMissingText(missing: MissingText[]): string[] {
  const texts = new Map<string, string>();
  for (const { kind, sentence } of missing) {
    const key = SUFFIXES[kind] ? `${kind} ${sentence.form}` : sentence.shown;
    if (!texts.has(key)) texts.set(key, excerpt(sentence.shown, LONGEST_TEXT) + SUFFIXES[kind]);
  }
  return [...new Set(texts.values())];
}

function searchPairs({ pairs }: Rerun, context: SearchContext): PairResult[] {
  const found: PairResult[] = [];
  const seen = new Set<Content>();
  for (const [turn, repeat] of pairs) {
    found.push(searchPair(turn, repeat, context));
    for (const { content } of [...repeat.prompt.messages.slice(), ...repeat.call.reply()]) {
      if (seen.has(content)) continue;
      seen.add(content);
      for (const { words } of sentencesOf(content)) context.wordsSeen.add(words);
    }
  }
  return found;
}

/**
 * For requests that the later run never repeated: the tools and system text that their agent always sent, and that are
 * now nowhere.
 */
function missingStandingText({ after, pairs }: Rerun, { standing, anywhere }: SearchContext): MissingText[] {
  const offered = new Set(distinctBlocks(after, toolsOf).map(toolName));
  const noneTaken = new Set<string>();
  const missing: MissingText[] = [];
  for (const agent of standing.turnsByAgent()) {
    const turn = agent.find((one) => !pairs.has(one));
    if (!turn) continue;
    const tools = turn.prompt.tools.filter((tool) => offered.has(toolName(tool)));
    for (const sentence of sentencesIn([...tools, ...turn.prompt.system])) {
      if (!standing.hasForm(sentence, turn)) continue;
      const isThere =
        anywhere.find(sentence).length > 0 ||
        anywhere.findVersion(sentence, noneTaken, standing.mayBeRelabelled(sentence, turn)).length > 0 ||
        anywhere.hasReordered(sentence, noneTaken);
      if (!isThere) missing.push({ kind: 'absent', sentence, turn });
    }
  }
  return missing;
}

/**
 * The questions that the later run left out by stopping early. None if it asks others, since it is then another
 * conversation.
 */
function unasked({ before, after, pairs }: Rerun): MissingText[] {
  const repeats = new Set(pairs.values());
  const askedIn = ({ prompt, call }: Turn): Sentence[] => (call.failed ? [] : questionOf(prompt));
  if (after.some((turn) => !repeats.has(turn) && askedIn(turn).length > 0)) return [];
  const asked = new Set(after.flatMap(askedIn).map(({ timeless }) => timeless));
  const missing: MissingText[] = [];
  for (const turn of before.filter((one) => !pairs.has(one))) {
    for (const sentence of askedIn(turn))
      if (!asked.has(sentence.timeless)) missing.push({ kind: 'absent', sentence, turn });
  }
  return missing;
}
