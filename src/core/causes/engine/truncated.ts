// Ollama drops the oldest messages that do not fit its context, and says nothing. Only its count of the prompt shows it.
import { count } from '../../base/format';
import { estimateBlocks } from '../../cache/estimate';
import { tokenCount } from '../../diff/tokens';
import type { Block } from '../../model/block';
import { BY_ENGINE, type Fault } from '../../model/fault';
import { blocksOf } from '../../model/prompt';
import { hasReasoning, reasoningOf } from '../../turns/reply';
import { firstTurnOf, type Simulated, type Turn } from '../../turns/turn';
import { RANK } from '../miss-context';
import { contextOf } from './reloaded';

export interface Truncation {
  fault: Fault;
  /** The tokens ahead of the messages, which stay where they were. */
  head: number;
  /** The tokens that were still in the cache. */
  read: number;
  /** The tokens of the older messages that were kept, and moved. */
  moved: number;
}

/** How many tokens a model has for a text, as a multiple of the estimate. */
const TOKENS = { least: 0.7, most: 1.5 };
/** Ollama's default contexts, and most that people set, are powers of two from this on. */
const SMALLEST_DEFAULT = 2048;

/**
 * What Ollama has dropped, if its count of the prompt grew less than the request did. `turn` must only add to `parent`.
 */
export function truncated(turn: Simulated, parent: Turn): Truncation | undefined {
  const before = parent.call.usage?.prompt;
  const now = turn.call.usage?.prompt;
  if (turn.rules.engine !== 'ollama' || !before || !now || turn.prompt.missing.length) return undefined;
  const added = sureSize(turn.prompt.messages.slice(turn.retoldBlocks), turn);
  if (now - before >= added * TOKENS.least) return undefined;

  // A template may also drop reasoning or tools, so the prompt must have run out of room too.
  const stated = contextOf(turn);
  const context = stated ?? 2 ** Math.ceil(Math.log2(Math.max(before, now, SMALLEST_DEFAULT)));
  const messages = turn.prompt.messages.slice();
  const withReply = before + (parent.call.usage?.output ?? 0);
  const wouldFit = withReply + added * TOKENS.most <= context;
  if (wouldFit && sureSize(messages, turn) * TOKENS.least <= now) return undefined;
  if (now - before + reasoningSize(messages.slice(lastQuestion(parent))) >= added * TOKENS.least) return undefined;

  const scale = scaleOf(parent);
  const head = Math.min(
    now,
    estimateBlocks([...turn.prompt.system, ...turn.prompt.tools], turn.rules.tokenizer) * scale,
  );
  const limit = stated ? `its context of ${count(stated)} tokens` : 'its context';
  const fault: Fault = {
    cause: 'history-trimmed',
    key: BY_ENGINE,
    title: 'History trimmed by Ollama',
    message: `The request grew by about ${count(added * scale)} tokens, yet Ollama's count went from ${count(before)} to ${count(now)}. It dropped the oldest messages to fit ${limit}, so the model no longer sees them, and every later message moved.`,
    cure: 'Raise the context until the conversation fits, with options.num_ctx or OLLAMA_CONTEXT_LENGTH. Or drop history yourself before it is full, rarely and in large steps.',
    layer: 'params',
    param: 'options.num_ctx',
    rank: RANK.unreachable,
  };
  // A reply that overflows the context makes Ollama shift its cache, and even the system prompt is gone from it.
  const read = withReply > context ? 0 : Math.round(head);
  return { fault, read, head: Math.round(head), moved: Math.max(0, Math.round(now - head - added * scale)) };
}

/** The estimated tokens of the blocks that every template prints. */
function sureSize(blocks: Block[], { rules }: Simulated): number {
  const isSure = (block: Block): boolean => ['text', 'result'].includes(block.content.kind) && !hasReasoning([block]);
  return estimateBlocks(blocks.filter(isSure), rules.tokenizer);
}

function lastQuestion({ prompt }: Turn): number {
  const index = prompt.messages.findLastIndex(({ content }) => content.role === 'user' && content.kind === 'text');
  return Math.max(0, index);
}

function reasoningSize(blocks: Block[]): number {
  let tokens = 0;
  for (const block of blocks) {
    if (hasReasoning([block])) tokens += tokenCount(reasoningOf([block]) || block.content.text);
  }
  return tokens * TOKENS.most;
}

/** The model's tokens for one estimated token, from the first turn of the conversation, when nothing was dropped yet. */
function scaleOf(turn: Turn): number {
  const first = firstTurnOf(turn);
  const estimate = estimateBlocks(blocksOf(first.prompt), first.rules.tokenizer);
  return Math.max(TOKENS.least, (first.call.usage?.prompt ?? estimate) / estimate);
}
