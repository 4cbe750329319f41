import { toolName } from '../../apis/message';
import { memoisedLast } from '../../base/memoise';
import { compareText } from '../../base/order';
import { isShuffled } from '../../diff/leaves';
import type { Block, Content } from '../../model/block';
import type { History } from '../../model/history';
import type { Turn } from '../../turns/turn';
import { changesFrom, markedAtEnd, rewriting, withMark, withPrompt, type Draft, type RequestRewrite } from '../draft';
import type { Scenario } from '../scenario';
import { affectedAgents, affectedTurns } from '../traffic';

export const sortTools: Scenario = {
  id: 'sort-tools',
  title: 'Sort tools, listings and keys',
  treats: ({ cause }) => ['tools-reordered', 'lines-reordered', 'key-order'].includes(cause),
  plan(traffic, findings) {
    if (!findings.length) return null;
    const ofTools = findings.filter(({ cause }) => cause === 'tools-reordered');
    const unsorted = new Set(affectedAgents(traffic, ofTools).flat());
    const shuffled = affectedTurns(findings.filter((finding) => !ofTools.includes(finding)));
    return {
      assumes:
        'Tools are sorted by name, and listings and JSON keys keep one order. The order means nothing to the model.',
      stages: () => [sortByName(unsorted), keepFirstOrder(shuffled)],
    };
  },
};

function sortByName(turns: Set<Turn>): RequestRewrite {
  const sorted = memoisedLast((tools: Block[]) => tools.toSorted((a, b) => compareText(toolName(a), toolName(b))));
  return rewriting((draft) => {
    const { tools } = draft.prompt;
    return turns.has(draft.turn) ? withPrompt(draft, { tools: markedAtEnd(sorted(tools), tools) }) : draft;
  });
}

/** Any one order costs the same, so the order that came first stands for the sorted one. */
function keepFirstOrder(affected: Set<number>): RequestRewrite {
  const firsts = new Map<Content, Content>();
  const memo = new Map<History, History>();
  const hashes = (blocks: Block[]): string[] => blocks.map(({ content }) => content.hash);
  const ordered = (draft: Draft): Draft => {
    if (!firsts.size) return draft;
    const { tools, system, messages } = draft.prompt;
    const first = (block: Block): Block => {
      const content = firsts.get(block.content);
      return content ? { ...block, content } : block;
    };
    return withPrompt(draft, {
      tools: tools.map(first),
      system: system.map(first),
      messages: messages.rewrite(memo, (done, block) =>
        firsts.has(block.content) ? done.append(first(block)) : undefined,
      ),
    });
  };
  return rewriting((unordered) => {
    const earlier = unordered.parent ?? unordered.sibling;
    let draft = ordered(unordered);
    if (!earlier || !affected.size) return draft;
    const { system } = draft.prompt;
    if (isShuffled(hashes(earlier.prompt.system), hashes(system))) {
      draft = withPrompt(draft, { system: earlier.prompt.system.map((block, i) => withMark(block, system[i]?.mark)) });
    }
    if (!affected.has(draft.turn.n)) return draft;
    const { edits } = changesFrom(earlier, draft);
    const edited = new Set(
      edits.filter(({ nature }) => !['reordered', 'key-order'].includes(nature)).map(({ row }) => row),
    );
    for (const { row } of edits) {
      if (!row.before || !row.after || edited.has(row)) continue;
      firsts.set(row.after.content, row.before.content);
      if (row.layer === 'messages') memo.clear();
    }
    return ordered(draft);
  });
}
