import type { BlockStore } from '../apis/block-store';
import type { Call } from '../apis/call';
import { memoisedLast } from '../base/memoise';
import { asReminder } from '../base/prose';
import { changesBetween, type Changes } from '../diff/changes';
import type { Block, Mark } from '../model/block';
import { History } from '../model/history';
import type { Caching, Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';

/** A request on its way to a replay. Drafts share every block that a rewrite leaves alone. */
export interface Draft {
  /** The turn of the log that it stands for. */
  turn: Turn;
  call: Call;
  prompt: Prompt;
  parent: Draft | null;
  sibling: Draft | null;
  retoldBlocks: number;
  /** The blocks that this request is the first to put into the history. */
  added: Block[];
  /** `search`: a request that the log does not have. `dropped`: one of the log that is no longer needed. */
  fate: 'search' | 'dropped' | undefined;
  /** When it is sent again only to keep its entry alive, in epoch milliseconds. */
  renewals: number[];
}

/** Rewrites the requests of one replay, in order. It may remember earlier ones, so each replay makes its own. */
export type RequestRewrite = (input: Draft) => Draft;

/** `rewrite` gets a draft whose relatives are rewritten already, and the draft as the stage received it. */
export function rewriting(rewrite: (draft: Draft, input: Draft) => Draft): RequestRewrite {
  const done = new Map<Draft, Draft>();
  const stage: RequestRewrite = (input) => {
    let output = done.get(input);
    if (!output) {
      const parent = input.parent && stage(input.parent);
      const sibling = input.sibling && stage(input.sibling);
      const hasSameRelatives = parent === input.parent && sibling === input.sibling;
      output = rewrite(hasSameRelatives ? input : { ...input, parent, sibling }, input);
      done.set(input, output);
    }
    return output;
  };
  return stage;
}

export function withPrompt(draft: Draft, change: Partial<Prompt>): Draft {
  return { ...draft, prompt: Object.assign({ ...draft.prompt }, change) };
}

/** A spread that adds a field would give each result a hidden class of its own. */
export function withCaching(caching: Caching, change: Caching): Caching {
  return Object.assign({}, caching, change);
}

/** The draft sent to the model and host of another. */
export function onModelOf(other: Draft, draft: Draft): Draft {
  const { model, served, route, exchange } = other.call;
  const call = { ...draft.call, model, served, route, exchange: { ...draft.call.exchange, url: exchange.url } };
  return { ...withPrompt(draft, { model: other.prompt.model }), call };
}

export function changesFrom(earlier: Draft, draft: Draft): Changes {
  const before = draft.turn.parent ? earlier.prompt : { ...earlier.prompt, messages: History.EMPTY };
  return changesBetween(
    { prompt: before, params: earlier.turn.params, rules: earlier.turn.rules },
    { prompt: draft.prompt, params: draft.turn.params, rules: draft.turn.rules },
    draft.retoldBlocks,
  );
}

export function reminder(store: BlockStore, text: string, role = 'user'): Block {
  const block = store.block('reminder', asReminder(text.trim()), role);
  return { ...block, endsMessage: true };
}

export function withMark(block: Block, mark: Mark | undefined): Block {
  return block.mark === mark ? block : { ...block, mark };
}

/** Hands the breakpoint of a block that went, or is no longer last, to the end of a list being built. */
export function markLast(blocks: Block[], mark: Mark | undefined): void {
  const last = mark && blocks.pop();
  if (last) blocks.push(withMark(last, mark));
}

export function withLastMarked(history: History, mark: Mark | undefined): History {
  return mark ? history.withMarkAt(history.length - 1, mark) : history;
}

/** A list in another order has its breakpoint at its end, wherever the block that bore it went. */
export const markedAtEnd = memoisedLast((blocks: Block[], original: Block[]): Block[] => {
  const mark = original.findLast((block) => block.mark)?.mark;
  return withMarks(blocks, (_, i) => (i === blocks.length - 1 ? mark : undefined));
});

/** The same list where no breakpoint changes. */
export function withMarks(blocks: Block[], markOf: (block: Block, index: number) => Mark | undefined): Block[] {
  if (blocks.every((block, i) => block.mark === markOf(block, i))) return blocks;
  return blocks.map((block, i) => withMark(block, markOf(block, i)));
}
