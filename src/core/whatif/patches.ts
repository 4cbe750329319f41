// What a rewrite puts into a history must stay there in every later request, or the rewrite itself would miss.
import { Chain, ChainMap, fold } from '../base/chain';
import type { PromptEdit } from '../diff/changes';
import { hunks } from '../diff/hunks';
import { isReply, type Block } from '../model/block';
import { History } from '../model/history';
import { withLastMarked, rewriting, withMark, withPrompt, type Draft, type RequestRewrite } from './draft';

export interface Patch {
  /** The message block that it follows, or -1. */
  at: number;
  blocks: Block[];
  /** It stands in place of that block. */
  replaces?: boolean;
  /** It retells nothing of the parent's prompt. */
  isNew?: boolean;
}

/** In the order of their places. A request shares them with its parent as far as they are the same. */
export type Patches = Chain<Patch>;

const NO_PATCHES: Patches = new Chain();

interface Patched {
  original: History;
  patches: Patches;
  messages: History;
}

/** A stage that adds patches to each request, and keeps those of its parent. */
export function patching(more: (input: Draft, kept: Patches) => Patch[]): RequestRewrite {
  const done = new Map<Draft | null, Patched>();
  return rewriting((draft, input) => {
    const before = done.get(input.parent);
    const kept = carried(input, before?.patches ?? NO_PATCHES);
    const fresh = more(input, kept);
    const patches = withPatches(kept, fresh);
    if (!patches.length) return draft;
    const messages = applied(input.prompt.messages, patches, before);
    done.set(input, { original: input.prompt.messages, patches, messages });
    const retold = Chain.from(fresh.filter(({ at, isNew }) => at < input.retoldBlocks && !isNew));
    return {
      ...withPrompt(draft, { messages }),
      retoldBlocks: input.retoldBlocks + growthOf(ahead(kept, input.retoldBlocks)) + growthOf(retold),
      added: [...input.added, ...fresh.filter(({ replaces }) => !replaces).flatMap(({ blocks }) => blocks)],
    };
  });
}

/** Adds blocks to the newest user turn or tool results. */
export function appended({ prompt }: Draft, blocks: Block[]): Patch[] {
  return blocks.length ? [{ at: prompt.messages.findLastIndex((block) => !isReply(block)), blocks, isNew: true }] : [];
}

/** Takes back the edits of the history that are `chosen`. A block that also has another edit stays as it is. */
export function undone(edits: PromptEdit[], chosen: PromptEdit[], kept: Patches): Patch[] {
  const others = new Set(edits.filter((edit) => !chosen.includes(edit)).map(({ row }) => row));
  return [...new Set(chosen.map(({ row }) => row))].flatMap((row): Patch[] => {
    if (row.layer !== 'messages' || others.has(row)) return [];
    const blocks = row.before ? [withMark(row.before, undefined)] : [];
    if (!row.after) return [{ at: row.to - 1, blocks }];
    const isReplaced = kept.slice(ahead(kept, row.to).length).some(({ at, replaces }) => replaces && at === row.to);
    return isReplaced ? [] : [{ at: row.to, blocks, replaces: true }];
  });
}

/** The parent's patches at their places in this history. One whose block was dropped goes with it. */
function carried({ parent, prompt, retoldBlocks }: Draft, patches: Patches): Patches {
  if (!parent || !patches.length) return patches;
  const contents = (blocks: Block[]): unknown[] => blocks.map(({ content }) => content);
  const earlier = parent.prompt.messages;
  const same = Math.min(earlier.sameLength(prompt.messages), retoldBlocks);
  const changed = hunks(contents(earlier.slice(same)), contents(prompt.messages.slice(same, retoldBlocks)));
  if (!changed.length) return patches;
  const unmoved = ahead(patches, same);
  const moved = patches.slice(unmoved.length).flatMap((patch) => {
    let at = patch.at - same;
    const hunk = changed.findLast(({ before }) => before[0] <= at);
    if (hunk) {
      const isEdited = at < hunk.before[1];
      at += isEdited ? hunk.after[0] - hunk.before[0] : hunk.after[1] - hunk.before[1];
      if (isEdited && at >= hunk.after[1]) {
        // A client may end each request with a note that it does not store. The turn that the note ended is still there.
        const isNote = same + hunk.before[1] === earlier.length && !earlier.slice(same + hunk.before[0]).some(isReply);
        if (!isNote || patch.replaces) return [];
        at = hunk.after[1] - 1;
      }
    }
    return { ...patch, at: same + at };
  });
  return withPatches(unmoved, moved);
}

/** A breakpoint on a patched block moves to the end of its patches, as code that marks the last block would have it. */
function applied(original: History, patches: Patches, before: Patched | undefined): History {
  const start = before ? sharedStart(original, patches, before) : 0;
  const done = start ? ahead(patches, start) : patches.take(0);
  let result = before?.messages.take(start + growthOf(done)) ?? History.EMPTY;
  let next = start;
  for (const { at, blocks, replaces } of patches.slice(done.length)) {
    result = result.concat(original.slice(next, at + 1));
    next = Math.max(next, at + 1);
    const mark = result.last?.mark;
    result = replaces ? result.parent : result.withMarkAt(result.length - 1, undefined);
    result = withLastMarked(result.concat(blocks.map((block) => withMark(block, undefined))), mark);
  }
  return result.concat(original.slice(next));
}

/** How many blocks at the start of a history are patched as they were in the parent's. */
function sharedStart(original: History, patches: Patches, before: Patched): number {
  const same = patches.sharedLength(before.patches);
  const places = [patches.at(same), before.patches.at(same)].map((patch) => patch?.at ?? Infinity);
  const start = Math.max(0, Math.min(original.sharedLength(before.original), ...places));
  // A block that is taken out hands its breakpoint to the one before it.
  const later = before.patches.slice(ahead(before.patches, start).length);
  return later.some(({ blocks }) => !blocks.length) ? 0 : start;
}

/** Those that lie before a block. */
function ahead(patches: Patches, place: number): Patches {
  return patches.take(patches.findLastIndex(({ at }) => at < place) + 1);
}

function withPatches(patches: Patches, more: Patch[]): Patches {
  if (!more.length) return patches;
  const start = ahead(
    patches,
    more.reduce((first, { at }) => Math.min(first, at), Infinity),
  );
  return [...patches.slice(start.length), ...more]
    .sort((a, b) => a.at - b.at || rankAtPlace(a) - rankAtPlace(b))
    .reduce((all, patch) => all.append(patch), start);
}

/** A patch that stands in place of a block comes before those that follow it. */
function rankAtPlace({ replaces }: Patch): number {
  return replaces ? 0 : 1;
}

const growths = new ChainMap<Patches, number>();

/** How many blocks they add. */
function growthOf(patches: Patches): number {
  return fold(patches, growths, 0, (sum, { blocks, replaces }: Patch) => sum + blocks.length - (replaces ? 1 : 0));
}
