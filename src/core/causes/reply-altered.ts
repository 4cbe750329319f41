import stableStringify from 'fast-json-stable-stringify';
import { asString, at } from '../base/json';
import { isReply, textOf, type Block } from '../model/block';
import type { Fault } from '../model/fault';
import { RANK, type MissContext } from './miss-context';

/** Where a reply is stored behind its prompt, a history that retells it otherwise can lose the entry as a whole. */
export function replyAltered({ turn, earlier, changes }: MissContext): Fault[] {
  if (!turn.rules.cachesReplies || !turn.parent || changes.rows.length) return [];
  const said = earlier.call.reply();
  const rest = turn.prompt.messages.slice(turn.retoldBlocks);
  const end = rest.findIndex((block) => !isReply(block));
  const retold = end < 0 ? rest : rest.slice(0, end);
  if (!said.length || !retold.length) return [];
  const [reasoning, text, calls] = [reasoningOf, wordsOf, callsOf].map((part) => part(said) !== part(retold));
  const how = reasoning
    ? `${reasoningOf(retold) ? 'with other' : 'without its'} reasoning`
    : text
      ? 'with other text'
      : calls && 'with its tool calls written otherwise';
  if (!how) return [];
  return [
    {
      cause: 'reply-altered',
      key: '',
      title: 'Reply not replayed as it came',
      message: `The reply to turn ${earlier.n} was sent back ${how}. This provider stores a reply with its prompt, so that is probably why the cache missed.`,
      layer: 'messages',
      rank: RANK.plausible + 1,
    },
  ];
}

/** Chat formats carry reasoning as a field of the message. */
function reasoningOf(blocks: Block[]): string {
  const parts = blocks.map(({ content: { kind, value } }) => {
    if (kind === 'thinking') return stableStringify(value.encrypted_content ?? value.thinking ?? value.summary ?? '');
    return kind === 'control' ? (asString(value.reasoning_content ?? value.reasoning ?? value.thinking) ?? '') : '';
  });
  return parts.join('');
}

function wordsOf(blocks: Block[]): string {
  return blocks.map(({ content }) => (content.kind === 'text' ? textOf(content) : '')).join('');
}

function callsOf(blocks: Block[]): string {
  const calls = blocks.filter(({ content }) => content.kind === 'call');
  return JSON.stringify(
    calls.map(({ content: { name, value } }) => [name, value.input ?? at(value.function ?? value, 'arguments')]),
  );
}
