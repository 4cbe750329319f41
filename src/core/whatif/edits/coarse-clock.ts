// A clock in the tools or the system prompt that shows only the date, or only the start of its conversation.
import { dynamicValues } from '../../diff/dynamic';
import { render } from '../../diff/render';
import type { Block, Content } from '../../model/block';
import type { Turn } from '../../turns/turn';
import { rewriting, withPrompt, type Draft, type RequestRewrite } from '../draft';

const TIME_OF_DAY = /\d{1,2}:\d\d.*/;

export function keepingDates(turns: Set<Turn>): RequestRewrite {
  const firsts = new Map<string, Content>();
  const dateOf = (clock: string): string => clock.replace(TIME_OF_DAY, '');
  return rewriting((draft) => (turns.has(draft.turn) ? withFirstVersions(draft, firsts, dateOf) : draft));
}

export function keepingFirstTimes(turns: Set<Turn>): RequestRewrite {
  const firstsByTurn = new Map<Turn | null, Map<string, Content>>();
  return rewriting((draft) => {
    const firsts = firstsByTurn.get(draft.turn.parent) ?? new Map<string, Content>();
    firstsByTurn.set(draft.turn, firsts);
    return turns.has(draft.turn) ? withFirstVersions(draft, firsts, () => '') : draft;
  });
}

/** Blocks that are equal in what is `left` of each clock become the first of them, which is about as long. */
function withFirstVersions(draft: Draft, firsts: Map<string, Content>, left: (clock: string) => string): Draft {
  const firstVersion = (block: Block): Block => {
    const text = render(block.content);
    let key = '';
    let from = 0;
    for (const { start, end } of dynamicValues(text).filter(({ kind }) => kind === 'clock')) {
      key += text.slice(from, start) + left(text.slice(start, end));
      from = end;
    }
    key += text.slice(from);
    const content = firsts.get(key) ?? block.content;
    firsts.set(key, content);
    return content === block.content ? block : { ...block, content };
  };
  const { tools, system } = draft.prompt;
  return withPrompt(draft, { tools: tools.map(firstVersion), system: system.map(firstVersion) });
}
