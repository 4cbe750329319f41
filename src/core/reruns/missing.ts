// Text that the model got in one run and does not get in another.
import { toolName } from '../apis/message';
import { commonPrefix } from '../diff/text';
import { agentsOf } from '../lineage/agents';
import { isReply, type Block } from '../model/block';
import { blocksOf, type Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { newestOf, pairTurns, questionOf } from './counterparts';
import { sentencesIn, sentencesOf, split, type Sentence } from './sentences';
import { offersOf, type Offer } from './signatures';
import { Wording } from './wording';

/** Two runs, and for each turn of the first the turn of the second that repeats it. */
export interface Rerun {
  before: Turn[];
  after: Turn[];
  pairs: Map<Turn, Turn>;
  /** No provider answered the second run, so it stands in for the first and is no conversation of its own. */
  isReplay: boolean;
}

/** `asLogged` is the second run with its usage, where that was taken out. */
export function rerunOf(before: Turn[], after: Turn[], asLogged = after): Rerun {
  const isReplay = asLogged.every(({ call }) => call.failed || (!call.usage && call.reply().length > 0));
  return { before, after, pairs: pairTurns(before, after), isReplay };
}

/** Such as "output truncated". */
const LONGEST_MARK = 60;

export function missingTools({ before, after }: Rerun): string[] {
  if (after.some(({ prompt }) => prompt.missing.includes('tools'))) return [];
  const offered = new Set(distinctBlocks(after, toolsOf).map(toolName));
  return [...new Set(distinctBlocks(before, toolsOf).map(toolName))].filter((name) => !offered.has(name));
}

/** The parameters and choices that a tool always had and no longer has. A choice may have moved into the text. */
export function missingOffers({ before, after }: Rerun): (Offer & { tool: string })[] {
  if (after.some(({ prompt }) => prompt.missing.length > 0)) return [];
  const keyOf = ({ parameter, choice = '' }: Offer): string => `${parameter} ${split(choice)[0]?.timeless ?? ''}`;
  const keysOf = ({ content }: Block): string[] => offersOf(content).map(keyOf);
  const [old, fresh] = [distinctBlocks(before, toolsOf), distinctBlocks(after, toolsOf)];
  const lost = [...new Map(old.map((block) => [toolName(block), block]))].flatMap(([tool, { content }]) => {
    const isIt = (block: Block): boolean => toolName(block) === tool;
    const [versions, later] = [old.filter(isIt).map((block) => new Set(keysOf(block))), fresh.filter(isIt)];
    const kept = new Set(later.flatMap(keysOf));
    const isLost = (key: string): boolean =>
      later.length > 0 && !kept.has(key) && versions.every((keys) => keys.has(key));
    return offersOf(content).flatMap((offer) => (isLost(keyOf(offer)) ? { ...offer, tool } : []));
  });
  if (!lost.length) return [];
  const known = new Set(sentencesSent(before).map(({ words }) => words));
  const added = ` ${sentencesSent(after)
    .flatMap(({ words }) => (known.has(words) ? [] : words))
    .join(' ')} `;
  return lost.filter(({ choice }) => choice === undefined || !added.includes(` ${split(choice)[0]?.words} `));
}

export function missingSentences(rerun: Rerun): Sentence[] {
  const { before, after, pairs } = rerun;
  // What a log does not hold cannot be shown to be gone.
  if (after.some(({ prompt }) => prompt.missing.length > 0)) return [];
  const anywhere = new Wording(sentencesSent(after), sentencesSent(before));
  const gone = new Set(missingTools(rerun));
  const descriptions = sentencesIn(distinctBlocks(before, toolsOf).filter((tool) => !gone.has(toolName(tool))));
  const standing = [...new Set(agentsOf(before).values())]
    .filter((agent) => agent.some((turn) => !pairs.has(turn)))
    .flatMap(standingText);
  const ofPairs = missingInPairs(rerun).filter((sentence) => !sentence.isLabel || !anywhere.says(sentence));
  const ofRun = [...descriptions, ...standing].filter((sentence) => !anywhere.says(sentence));
  return [...ofPairs, ...ofRun, ...unasked(rerun)];
}

export function sentencesSent(turns: Turn[]): Sentence[] {
  return sentencesIn(distinctBlocks(turns, (prompt) => [...blocksOf(prompt), ...prompt.deferred]));
}

/** Each request must still have its system prompt, its newest messages, and as much history as it had. */
function missingInPairs({ before, pairs }: Rerun): Sentence[] {
  const rewritten = new Set(
    distinctBlocks(before, ({ messages }) => messages.slice()).map(({ content }) => content.hash),
  );
  for (const { content } of distinctBlocks(before, newestOf)) rewritten.delete(content.hash);
  const sentSoFar = new Set<string>();
  const seen = new Set<string>();
  return [...pairs].flatMap(([earlier, later]) => {
    const blocks = blocksOf(later.prompt);
    const kept = new Set(blocks.map(({ content }) => content.hash));
    const isChanged = ({ content }: Block): boolean => !kept.has(content.hash);
    const newest = newestOf(earlier.prompt).filter(isChanged);
    const own = [...earlier.prompt.system.filter(isChanged), ...newest].flatMap((block) =>
      sentencesOf(block.content).filter(({ isReminder }) => isReminder || isWrittenByCode(block)),
    );
    // Replies and tool results may differ between runs, so they count only where this run had them too.
    const history = sentencesIn(earlier.prompt.messages.slice().filter(isChanged)).filter(
      ({ words, isReminder }) => !isReminder && sentSoFar.has(words),
    );
    for (const { content } of [...later.prompt.messages.slice(), ...later.call.reply()]) {
      if (!seen.has(content.hash)) for (const { words } of sentencesOf(content)) sentSoFar.add(words);
      seen.add(content.hash);
    }
    const cut = newest
      .filter((block) => isCutShort(block, later, rewritten))
      .flatMap(({ content }) => sentencesOf(content));
    if (!own.length && !history.length && !cut.length) return [];
    const wording = new Wording(sentencesIn(blocks), sentencesIn(blocksOf(earlier.prompt)));
    return [...own, ...history, ...cut].filter((sentence) => !wording.says(sentence));
  });
}

/**
 * A tool may answer otherwise when it runs again. The same answer with its end left off is the code's doing, and so is
 * a block that the first run had only once it had `rewritten` its history, such as "[cleared]".
 */
function isCutShort({ content: { kind, callId }, content }: Block, later: Turn, rewritten: Set<string>): boolean {
  const isRepeat = ({ content: other }: Block): boolean => other.kind === 'result' && other.callId === callId;
  const repeat = kind === 'result' && callId ? newestOf(later.prompt).find(isRepeat) : undefined;
  if (!repeat) return false;
  if (rewritten.has(repeat.content.hash)) return true;
  const [whole = '', part = ''] = [content, repeat.content].map((one) =>
    sentencesOf(one)
      .flatMap(({ words, isReminder }) => (isReminder ? [] : words))
      .join(' '),
  );
  const shared = commonPrefix(whole, part);
  const mark = part.length - shared;
  return mark <= Math.min(LONGEST_MARK, shared / 4) && whole.length - shared > 2 * mark;
}

function isWrittenByCode(block: Block): boolean {
  return !isReply(block) && block.content.kind !== 'result';
}

/** What an agent says in every request, whatever it is asked. */
function standingText(agent: Turn[]): Sentence[] {
  const textOf = ({ prompt }: Turn): Sentence[] => [
    ...sentencesIn(prompt.system),
    ...(agent.length > 1 ? sentencesIn(prompt.messages.slice()).filter(({ isReminder }) => isReminder) : []),
  ];
  let standing = agent.slice(0, 1).flatMap(textOf);
  for (const turn of agent) {
    const own = new Set(textOf(turn).map(({ masked }) => masked));
    standing = standing.filter(({ masked }) => own.has(masked));
  }
  return standing;
}

/** A run that asks nothing new and leaves questions out has stopped early. One with other questions is another chat. */
function unasked({ before, after, pairs }: Rerun): Sentence[] {
  const repeats = new Set(pairs.values());
  const askedIn = ({ prompt, call }: Turn): Sentence[] => (call.failed ? [] : questionOf(prompt));
  if (after.some((turn) => !repeats.has(turn) && askedIn(turn).length > 0)) return [];
  const asked = new Set(after.flatMap(askedIn).map(({ timeless }) => timeless));
  return before
    .filter((turn) => !pairs.has(turn))
    .flatMap(askedIn)
    .filter(({ timeless }) => !asked.has(timeless));
}

function toolsOf({ tools, deferred }: Prompt): Block[] {
  return [...tools, ...deferred].filter(({ content }) => content.kind === 'tool');
}

function distinctBlocks(turns: Turn[], choose: (prompt: Prompt) => Block[]): Block[] {
  const blocks = new Map<string, Block>();
  for (const { prompt } of turns) for (const block of choose(prompt)) blocks.set(block.content.hash, block);
  return [...blocks.values()];
}
