// A window that lets the history grow between two cuts.
import { isReply, type Block } from '../../model/block';
import { History } from '../../model/history';
import type { Turn } from '../../turns/turn';
import { rewriting, withMark, withPrompt, type Draft, type RequestRewrite } from '../draft';

/** The window grows to twice its size and is then cut to its size or, within its limit, from its size to half. */
export function steppingWindows(turns: Set<Turn>, staysWithinLimit: boolean): RequestRewrite {
  return rewriting((draft, input) => {
    const { parent, prompt, retoldBlocks } = draft;
    if (!parent || !input.parent || !turns.has(draft.turn) || draft.turn.reset) return draft;
    const sent = prompt.messages;
    const earlier = parent.prompt.messages;
    if (sent.startsWith(earlier)) return draft;

    const grown = [...earlier.slice().map((block) => withMark(block, undefined)), ...sent.slice(retoldBlocks)];
    if (staysWithinLimit) {
      if (grown.length <= sent.length) return withMessages(draft, grown, earlier.length);
      const half = newerHalf(sent.slice());
      return withMessages(draft, half, Math.max(0, retoldBlocks - (sent.length - half.length)));
    }
    // The newest question is no part of the window.
    return grown.length < 2 * (sent.length - 1) ? withMessages(draft, grown, earlier.length) : draft;
  });
}

function withMessages(draft: Draft, blocks: Block[], retoldBlocks: number): Draft {
  return { ...withPrompt(draft, { messages: History.of(blocks) }), retoldBlocks };
}

/** From a turn of the user's. */
function newerHalf(blocks: Block[]): Block[] {
  const startsTurn = (block: Block, index: number): boolean =>
    index >= Math.floor((blocks.length - 1) / 2) && !isReply(block) && block.content.kind !== 'result';
  return blocks.slice(Math.max(0, blocks.findIndex(startsTurn)));
}
