// Looks for each sentence of a request in the request that repeats it.
import { toolName } from '../apis/message';
import type { Block } from '../model/block';
import { blocksOf } from '../model/prompt';
import type { Turn } from '../turns/turn';
import type { MissingText, OtherVersion } from './missing-text';
import { isInstruction, RequestText } from './request-text';
import { sentencesIn, sentencesOf, type Sentence } from './sentences';
import type { StandingText } from './standing';
import { outdatedStates } from './states';
import { toolsOf } from './tools';
import { currentText } from './values';

/** What the search in one pair needs to know of the two runs. */
export interface SearchContext {
  /** The forms of all that the first run sent. */
  knownForms: Set<string>;
  standing: StandingText;
  /** All that the second run sent. */
  anywhere: RequestText;
  /** The words of what the second run has had in its messages so far. */
  wordsSeen: Set<string>;
  shortenedResults(turn: Turn, repeat: Turn): Block[];
}

export interface PairResult {
  missing: MissingText[];
  /** Whether these are current shows only over a whole run. */
  otherVersions: OtherVersion[];
}

/** A shorter sentence is a label or an item, and no rule. */
const SHORTEST_RULE = 30;
/** A few sentences that explain a value may move with it. */
const MOST_MOVED_RULES = 3;

/** Finds what `repeat` lacks of `turn`: text that was written for that request, and history that it had. */
export function searchPair(turn: Turn, repeat: Turn, context: SearchContext): PairResult {
  const { knownForms, standing, anywhere, wordsSeen } = context;
  const changed = changedBlocks(turn, repeat);
  if (!changed.length) return { missing: [], otherVersions: [] };
  const text = new RequestText([...repeat.prompt.deferred, ...blocksOf(repeat.prompt)], knownForms);
  const inRequest = new Set(sentencesIn(blocksOf(turn.prompt)).map(({ words }) => words));
  const current = new Set([...currentText(turn), ...sentencesIn(context.shortenedResults(turn, repeat))]);
  const missing = outdatedStates(turn, text, inRequest);
  const otherVersions: OtherVersion[] = [];
  const instructions = changed.filter(isInstruction).flatMap(({ content }) => sentencesOf(content));
  const instructionSet = new Set(instructions);
  const written = instructions.length ? new RequestText(withoutOldMessages(turn, repeat), knownForms) : text;

  for (const sentence of sentencesIn(changed)) {
    // Replies and tool results may differ between runs, so they count only where this run has had them too.
    const isHistory = !current.has(sentence);
    if (isHistory && (sentence.isReminder || !wordsSeen.has(sentence.words))) continue;
    const searched = instructionSet.has(sentence) ? written : text;
    if (searched.find(sentence).length) continue;
    if (isHistory) {
      missing.push({ kind: 'history', sentence, turn });
      continue;
    }
    const parts = searched.findVersion(sentence, inRequest, standing.mayBeRelabelled(sentence, turn));
    // A heading may be left out with an empty section.
    const isEmptyHeading = sentence.isHeading && anywhere.find(sentence).length > 0;
    if (parts.length) otherVersions.push({ sentence, turn, repeat, parts: parts.map((part) => part.sentence) });
    else if (!isEmptyHeading && !searched.hasReordered(sentence, inRequest))
      missing.push({ kind: 'absent', sentence, turn });
  }
  return { missing: [...missing, ...demotedRules(instructions, turn, text, standing)], otherVersions };
}

/**
 * The blocks of `repeat` without the messages that `turn` had too. A note that has left the system prompt is then
 * missing, even if the tool call that saved it is still in the history.
 */
function withoutOldMessages(turn: Turn, repeat: Turn): Block[] {
  const old = new Set(turn.prompt.messages.slice().map(({ content }) => content.hash));
  const blocks = [...repeat.prompt.deferred, ...blocksOf(repeat.prompt)];
  return blocks.filter((block) => isInstruction(block) || !old.has(block.content.hash));
}

/** The blocks of a request that its repeat lacks. A tool that is gone is missing as a whole, and is left out. */
function changedBlocks(turn: Turn, repeat: Turn): Block[] {
  const kept = new Set([...repeat.prompt.deferred, ...blocksOf(repeat.prompt)].map(({ content }) => content.hash));
  const offered = new Set(toolsOf(repeat.prompt).map(toolName));
  const changed = blocksOf(turn.prompt).filter(({ content }) => !kept.has(content.hash));
  return changed.filter((block) => block.content.kind !== 'tool' || offered.has(toolName(block)));
}

/** The rules that have left the system prompt, though they have nothing to do with the text that changes. */
function demotedRules(instructions: Sentence[], turn: Turn, text: RequestText, standing: StandingText): MissingText[] {
  const moved = instructions.filter((sentence) => {
    const places = text.find(sentence);
    return places.length > 0 && !places.some(({ block }) => isInstruction(block));
  });
  const changing = instructions.filter((sentence) => !standing.hasWords(sentence, turn));
  const sections = new Set(changing.map(({ paragraph }) => paragraph));
  const rules = moved.filter(({ text, isListItem, paragraph }) => {
    return text.length >= SHORTEST_RULE && !isListItem && !sections.has(paragraph);
  });
  return rules.length > MOST_MOVED_RULES ? rules.map((sentence) => ({ kind: 'demoted', sentence, turn })) : [];
}
