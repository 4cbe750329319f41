// What a rewrite puts into a history must stay there in every later request, or the rewrite itself would miss.
import type { Edit } from '../diff/changes';
import { hunks } from '../diff/hunks';
import { isReply, type Block } from '../model/block';
import { History } from '../model/history';
import { withLastMarked, rewriting, withMark, withPrompt, type Draft, type Stage } from './draft';

export interface Patch {
  /** The message block that it follows, or -1. */
  at: number;
  blocks: Block[];
  /** It stands in place of that block. */
  replaces?: boolean;
  /** It retells nothing of the parent's prompt. */
  isNew?: boolean;
}

interface Patched {
  original: History;
  patches: Patch[];
  messages: History;
}

/** A stage that adds patches to each request, and keeps those of its parent. */
export function patching(more: (input: Draft, kept: Patch[]) => Patch[]): Stage {
  const done = new Map<Draft | null, Patched>();
  return rewriting((draft, input) => {
    const before = done.get(input.parent);
    const kept = carried(input, before?.patches ?? []);
    const fresh = more(input, kept);
    const patches = [...kept, ...fresh].sort((a, b) => a.at - b.at || Number(!a.replaces) - Number(!b.replaces));
    if (!patches.length) return draft;
    const messages = applied(input.prompt.messages, patches, before);
    done.set(input, { original: input.prompt.messages, patches, messages });
    const retold = patches.filter(({ at, isNew }) => at < input.reach && !isNew);
    return {
      ...withPrompt(draft, { messages }),
      reach: input.reach + growthOf(retold),
      added: [...input.added, ...fresh.flatMap(({ blocks, replaces }) => (replaces ? [] : blocks))],
    };
  });
}

/** Adds blocks to the newest user turn or tool results. */
export function appended({ prompt }: Draft, blocks: Block[]): Patch[] {
  return blocks.length ? [{ at: prompt.messages.findLastIndex((block) => !isReply(block)), blocks, isNew: true }] : [];
}

/** Takes back the edits of the history that are `chosen`. A block that also has another edit stays as it is. */
export function undone(edits: Edit[], chosen: Edit[], kept: Patch[]): Patch[] {
  const others = new Set(edits.filter((edit) => !chosen.includes(edit)).map(({ row }) => row));
  return [...new Set(chosen.map(({ row }) => row))].flatMap((row): Patch[] => {
    if (row.layer !== 'messages' || others.has(row)) return [];
    const blocks = row.before ? [withMark(row.before, undefined)] : [];
    if (!row.after) return [{ at: row.to - 1, blocks }];
    return kept.some(({ at, replaces }) => replaces && at === row.to) ? [] : [{ at: row.to, blocks, replaces: true }];
  });
}

/** The parent's patches at their places in this history. One whose block was dropped goes with it. */
function carried({ parent, prompt, reach }: Draft, patches: Patch[]): Patch[] {
  if (!parent || !patches.length) return [];
  const contents = (blocks: Block[]): unknown[] => blocks.map(({ content }) => content);
  const earlier = parent.prompt.messages;
  const same = Math.min(earlier.sameLength(prompt.messages), reach);
  const changed = hunks(contents(earlier.slice(same)), contents(prompt.messages.slice(same, reach)));
  return patches.flatMap((patch) => {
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
    at += same;
    return at === patch.at && !patch.isNew ? patch : { ...patch, at, isNew: false };
  });
}

/** A breakpoint on a patched block moves to the end of its patches, as code that marks the last block would have it. */
function applied(original: History, patches: Patch[], before: Patched | undefined): History {
  const start = before ? sharedStart(original, patches, before) : 0;
  const first = start && patches.findLastIndex(({ at }) => at < start) + 1;
  let result = before?.messages.take(start + growthOf(patches.slice(0, first))) ?? History.EMPTY;
  let next = start;
  for (const { at, blocks, replaces } of patches.slice(first)) {
    result = result.concat(original.slice(next, at + 1));
    next = Math.max(next, at + 1);
    const mark = result.last?.mark;
    result = replaces ? result.parent : result.withMark(result.length - 1, undefined);
    result = withLastMarked(result.concat(blocks.map((block) => withMark(block, undefined))), mark);
  }
  return result.concat(original.slice(next));
}

/** How many blocks at the start of a history are patched as they were in the parent's. */
function sharedStart(original: History, patches: Patch[], before: Patched): number {
  const isSame = (a: Patch, b: Patch | undefined): boolean => a.at === b?.at && a.blocks === b.blocks;
  let same = 0;
  for (const patch of patches)
    if (isSame(patch, before.patches[same])) same++;
    else break;
  const places = [patches[same], before.patches[same]].map((patch) => patch?.at ?? Infinity);
  const start = Math.max(0, Math.min(original.sharedLength(before.original), ...places));
  // A block that is taken out hands its breakpoint to the one before it.
  return before.patches.some(({ at, blocks }) => at >= start && !blocks.length) ? 0 : start;
}

function growthOf(patches: Patch[]): number {
  return patches.reduce((sum, { blocks, replaces }) => sum + blocks.length - (replaces ? 1 : 0), 0);
}
