// Text that the model got in one run, and does not get, or gets late, in another.
import { toolName } from '../apis/message';
import { excerpt } from '../base/format';
import type { Content } from '../model/block';
import { blocksOf } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { questionOf } from './counterparts';
import type { MissingText } from './gap';
import { searchPair, type SearchResult, type SearchContext } from './pair-search';
import { RequestText } from './request-text';
import { distinctBlocks, sentencesSent, type Rerun } from './rerun';
import { spoiledResults } from './results';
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
export function gapsIn(rerun: Rerun): MissingText[] {
  // What a log does not hold cannot be shown to be gone.
  if (rerun.after.some(({ prompt }) => prompt.missing.length > 0)) return [];
  const knownForms = new Set(sentencesSent(rerun.before).map(({ form }) => form));
  const allBlocks = distinctBlocks(rerun.after, (prompt) => [...prompt.deferred, ...blocksOf(prompt)]);
  const surroundings: SearchContext = {
    knownForms,
    standing: new StandingText(rerun.before),
    anywhere: new RequestText(allBlocks, knownForms),
    heard: new Set(),
    spoiledResults: spoiledResults(rerun),
  };
  const found = searchPairs(rerun, surroundings);
  const otherVersions = found.flatMap((one) => one.otherVersions);
  const gaps = [
    ...found.flatMap((one) => one.gaps),
    ...wrongValues(otherVersions, rerun),
    ...missingStandingText(rerun, surroundings),
    ...unasked(rerun),
  ];
  return gaps.filter(({ sentence }) => !sentence.isPointer);
}

/** For a person. Of a sentence whose values are wrong, the first version speaks for the rest. */
export function describeGaps(gaps: MissingText[]): string[] {
  const texts = new Map<string, string>();
  for (const { kind, sentence } of gaps) {
    const key = SUFFIXES[kind] ? `${kind} ${sentence.form}` : sentence.shown;
    if (!texts.has(key)) texts.set(key, excerpt(sentence.shown, LONGEST_TEXT) + SUFFIXES[kind]);
  }
  return [...new Set(texts.values())];
}

function searchPairs({ pairs }: Rerun, surroundings: SearchContext): SearchResult[] {
  const found: SearchResult[] = [];
  const seen = new Set<Content>();
  for (const [turn, repeat] of pairs) {
    found.push(searchPair(turn, repeat, surroundings));
    for (const { content } of [...repeat.prompt.messages.slice(), ...repeat.call.reply()]) {
      if (seen.has(content)) continue;
      seen.add(content);
      for (const { words } of sentencesOf(content)) surroundings.heard.add(words);
    }
  }
  return found;
}

/** Of a request that has no repeat, only what its agent always says can be looked for. */
function missingStandingText({ after, pairs }: Rerun, { standing, anywhere }: SearchContext): MissingText[] {
  const offered = new Set(distinctBlocks(after, toolsOf).map(toolName));
  const noneTaken = new Set<string>();
  const gaps: MissingText[] = [];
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
      if (!isThere) gaps.push({ kind: 'absent', sentence, turn });
    }
  }
  return gaps;
}

/** A run that asks nothing new and leaves questions out has stopped early. One with other questions is another chat. */
function unasked({ before, after, pairs }: Rerun): MissingText[] {
  const repeats = new Set(pairs.values());
  const askedIn = ({ prompt, call }: Turn): Sentence[] => (call.failed ? [] : questionOf(prompt));
  if (after.some((turn) => !repeats.has(turn) && askedIn(turn).length > 0)) return [];
  const asked = new Set(after.flatMap(askedIn).map(({ timeless }) => timeless));
  const gaps: MissingText[] = [];
  for (const turn of before.filter((one) => !pairs.has(one))) {
    for (const sentence of askedIn(turn))
      if (!asked.has(sentence.timeless)) gaps.push({ kind: 'absent', sentence, turn });
  }
  return gaps;
}
