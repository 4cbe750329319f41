// What a rewrite puts into a history must stay there in every later request, or the rewrite itself would miss.
import type { Edit } from '../diff/changes';
import { hunks } from '../diff/hunks';
import { isReply, type Block } from '../model/prompt';
import { markLast, rewriting, withMark, withPrompt, type Draft, type Stage } from './draft';

export interface Patch {
  /** The message block that it follows, or -1. */
  at: number;
  blocks: Block[];
  /** It stands in place of that block. */
  replaces?: boolean;
  /** It retells nothing of the parent's prompt. */
  isNew?: boolean;
}

/** A stage that adds patches to each request, and keeps those of its parent. */
export function patching(more: (input: Draft, kept: Patch[]) => Patch[]): Stage {
  const patchesOf = new Map<Draft, Patch[]>();
  return rewriting((draft, input) => {
    const kept = carried(input, (input.parent && patchesOf.get(input.parent)) ?? []);
    const fresh = more(input, kept);
    const patches = [...kept, ...fresh].sort((a, b) => a.at - b.at || Number(!a.replaces) - Number(!b.replaces));
    patchesOf.set(input, patches);
    if (!patches.length) return draft;
    const retold = patches.filter(({ at, isNew }) => at < input.reach && !isNew);
    return {
      ...withPrompt(draft, { messages: applied(input.prompt.messages, patches) }),
      reach: retold.reduce((sum, { blocks, replaces }) => sum + blocks.length - (replaces ? 1 : 0), input.reach),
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
  const changed = hunks(contents(earlier), contents(prompt.messages.slice(0, reach)));
  return patches.flatMap((patch) => {
    let { at } = patch;
    const hunk = changed.findLast(({ before }) => before[0] <= at);
    if (hunk) {
      const isEdited = at < hunk.before[1];
      at += isEdited ? hunk.after[0] - hunk.before[0] : hunk.after[1] - hunk.before[1];
      if (isEdited && at >= hunk.after[1]) {
        // A client may end each request with a note that it does not store. The turn that the note ended is still there.
        const isNote = hunk.before[1] === earlier.length && !earlier.slice(hunk.before[0]).some(isReply);
        if (!isNote || patch.replaces) return [];
        at = hunk.after[1] - 1;
      }
    }
    return at === patch.at && !patch.isNew ? patch : { ...patch, at, isNew: false };
  });
}

/** A breakpoint on a patched block moves to the end of its patches, as code that marks the last block would have it. */
function applied(messages: Block[], patches: Patch[]): Block[] {
  const result: Block[] = [];
  let next = 0;
  for (const { at, blocks, replaces } of patches) {
    while (next <= at) result.push(messages[next++] as Block);
    const last = result.pop();
    if (last && !replaces) result.push(withMark(last, undefined));
    result.push(...blocks.map((block) => withMark(block, undefined)));
    markLast(result, last?.mark);
  }
  return result.concat(messages.slice(next));
}
