// What an engine's counts show of its chat template, where the request only adds to the one before.
import { count } from '../../base/format';
import { promptSize } from '../../cache/simulator';
import type { Block } from '../../model/block';
import type { Fault } from '../../model/fault';
import { headLength } from '../../model/prompt';
import { hasReasoning, retoldReply } from '../../turns/reply';
import type { Turn } from '../../turns/turn';
import { RANK, readsHistory, type MissContext } from '../miss-context';
import { HOISTED } from '../system-hoisted';

/** A template opens a reply with a few tokens, which a read may or may not include. */
const OPENING = 24;
/** A recurrent model resumes at a checkpoint, which llama.cpp keeps this far before the end of each prompt. */
const CHECKPOINT = 516;
/** The engine's count of what a request adds may be this many times more or less than the estimate, and some tokens. */
const GROWTH_ERROR = { factor: 2, tokens: 100 };

const BASE = { cause: 'template-rewrote', layer: 'messages', rank: RANK.plausible } as const;

/** A system message was added, and the read ends in the system prompt or just after it. */
export function hoistedSystem({ turn, read }: MissContext): Fault[] {
  const isSystem = ({ content }: Block): boolean => content.role === 'system' || content.role === 'developer';
  const late = turn.prompt.messages.slice(turn.retoldBlocks).find(isSystem);
  if (!late || readsHistory(turn, read)) return [];
  const message = `A system message was added at ${late.path}, and only ${count(read)} tokens were read. The chat template probably moves each system message to the front.`;
  return [{ ...HOISTED, message, rank: RANK.plausible }];
}

/** The user spoke, and the read ends where a reply with reasoning begins, or at the checkpoint before that. */
export function strippedReasoning(miss: MissContext): Fault[] {
  const { turn, earlier, read } = miss;
  if (!addsQuestion(miss)) return [];
  let next = turn;
  for (let answered: Turn | null = earlier; answered; answered = answered.parent) {
    const reply = retoldReply(next);
    const gap = promptSize(answered.cache) - read;
    if (gap < -OPENING) break;
    if (hasReasoning(reply) && (gap <= OPENING || Math.abs(gap - CHECKPOINT) <= OPENING)) {
      return [
        {
          ...BASE,
          key: 'reasoning',
          title: 'Template strips earlier reasoning',
          message: `The request only adds to turn ${earlier.n}, yet the read ends at the reply to turn ${answered.n}, which has reasoning. The chat template probably strips that once the user speaks again.`,
          block: reply[0]?.path,
        },
      ];
    }
    next = answered;
  }
  return [];
}

/** The engine's count of the prompt does not fit what the request added, so it rendered the earlier part anew. */
export function resizedPrompt(miss: MissContext): Fault[] {
  const { turn, earlier } = miss;
  if (!turn.cache.isBilled || !earlier.cache.isBilled || turn.prompt.messages.has('media')) return [];
  const before = promptSize(earlier.cache);
  const growth = promptSize(turn.cache) - before;
  const { predictedSizes } = turn.cache;
  const added = predictedSizes.upTo(predictedSizes.length - 1) - before;
  const reply = earlier.call.usage?.output ?? 0;
  const { factor, tokens } = GROWTH_ERROR;
  if (growth >= Math.max(0, added / factor - tokens) && growth <= added * factor + reply + tokens) return [];
  return [
    rewrote(
      `The request adds about ${count(added)} tokens to turn ${earlier.n}, yet the engine's count went from ${count(before)} to ${count(before + growth)}.`,
    ),
  ];
}

/** The read ends at a place in the conversation, where no eviction would end it. */
export function partialRead(miss: MissContext): Fault[] {
  const place = placeOfRead(miss);
  return place ? [rewrote(`The request only adds to turn ${miss.earlier.n}, yet the read ends ${place}.`)] : [];
}

function placeOfRead(miss: MissContext): string | undefined {
  const { turn, earlier, read } = miss;
  if (read >= promptSize(earlier.cache) - OPENING) return 'at the reply to that turn';
  for (let answered = earlier.parent; answered; answered = answered.parent) {
    if (Math.abs(promptSize(answered.cache) - read) <= OPENING) return `at the reply to turn ${answered.n}`;
  }
  if (readsHistory(turn, read)) return `after ${count(read)} tokens, within the history`;
  return addsQuestion(miss) && endsAtTools(miss) ? 'where the tools stood' : undefined;
}

/** Some templates print the tools with the newest question, so they leave their place after the system prompt. */
function endsAtTools({ turn: { cache, prompt }, read }: MissContext): boolean {
  const tools = cache.sizes.upTo(prompt.tools.length - 1);
  const system = cache.sizes.upTo(headLength(prompt) - 1) - tools;
  return read > OPENING && Math.abs(read - system) < tools / 2;
}

function rewrote(evidence: string): Fault {
  const message = `${evidence} The chat template probably renders earlier messages differently as the conversation grows.`;
  return { ...BASE, key: 'history', title: 'Template rewrites the history', message };
}

function addsQuestion({ turn }: MissContext): boolean {
  return turn.prompt.messages
    .slice(turn.retoldBlocks)
    .some(({ content }) => content.role === 'user' && content.kind === 'text');
}
