import { once } from '../base/memoise';
import { isReply, type Block, type Content } from '../model/block';
import { blocksOf, type Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { pairTurns } from './counterparts';
import { sentencesIn, sentencesOf, type Sentence } from './sentences';

/** Two runs, and for each turn of the first the turn of the second that repeats it. */
export interface Rerun {
  before: Turn[];
  after: Turn[];
  pairs: Map<Turn, Turn>;
  /** No provider answered the second run, so it stands in for the first and is no conversation of its own. */
  isReplay: boolean;
  /** Only the first run was told its usage, so a count of tokens or dollars stays at zero in the second. */
  lacksUsage: boolean;
  /** The second run lacks what its edit says that it takes from the model. Only a trial knows. */
  showsDeclaredLoss?: boolean;
}

/** `logged` are the two runs with their usage, where that was taken out. */
export function rerunOf(before: Turn[], after: Turn[], logged = { before, after }): Rerun {
  const hasUsage = (turns: Turn[]): boolean => turns.some(({ call }) => call.usage);
  return {
    before,
    after,
    pairs: pairTurns(before, after),
    isReplay: logged.after.every(({ call }) => call.failed || (!call.usage && call.reply().length > 0)),
    lacksUsage: hasUsage(logged.before) && !hasUsage(logged.after),
  };
}

/** Where the second log holds several starts of the program, each as a run of its own. */
export function rerunsByLaunch(rerun: Rerun): Rerun[] {
  const launches = new Set(rerun.after.map(launchOf));
  if (launches.size < 2) return [rerun];
  return [...launches].map((launch) => {
    const after = rerun.after.filter((turn) => launchOf(turn) === launch);
    return { ...rerun, after, pairs: pairTurns(rerun.before, after) };
  });
}

/** For each turn, all the turns that go back to the same opening request. */
export function conversationsOf(turns: Turn[]): Map<Turn, Turn[]> {
  const conversations = new Map<Turn, Turn[]>();
  for (const turn of turns) {
    const conversation = (turn.parent && conversations.get(turn.parent)) ?? [];
    conversation.push(turn);
    conversations.set(turn, conversation);
  }
  return conversations;
}

export function launchOf({ call }: Turn): number | undefined {
  return call.exchange.launch?.time;
}

/** The sentences of a request's tools and system prompt. */
export const headOf = once(({ tools, system }: Prompt): Sentence[] => sentencesIn([...tools, ...system]));

/** What the program wrote in a block, as against the model or a tool. */
export function writtenByCode(block: Block): Sentence[] {
  if (isReply(block)) return [];
  const sentences = sentencesOf(block.content);
  return block.content.kind === 'result' ? sentences.filter(({ isReminder }) => isReminder) : sentences;
}

/** Every sentence that some request of a run holds. */
export function sentencesSent(turns: Turn[]): Sentence[] {
  return sentencesIn(distinctBlocks(turns, (prompt) => [...blocksOf(prompt), ...prompt.deferred]));
}

export function distinctBlocks(turns: Turn[], choose: (prompt: Prompt) => Block[]): Block[] {
  const blocks = new Map<Content, Block>();
  for (const { prompt } of turns) {
    for (const block of choose(prompt)) blocks.set(block.content, block);
  }
  return [...blocks.values()];
}
