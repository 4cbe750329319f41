// Names a conversation by what the user said in it.
import { excerpt } from '../base/format';
import { asString, at } from '../base/json';
import { isReply, type Block } from '../model/block';
import type { History } from '../model/history';
import type { Turn } from '../turns/turn';
import { typedIn } from './typed';

const LONGEST = 48;
const TAGS = /<\/?[\w-]+(\s[^<>]*)?>/g;
/** Such as /clear, which says nothing of what follows. */
const BARE_COMMAND = /^\/[\w:-]+$/;

/** `turns` are those of the conversation's main thread. */
export function titleOf(turns: Turn[]): string {
  for (const turn of turns) {
    const typed = turn.call.exchange.opening ?? firstTyped(messagesOf(turn).slice(turn.retoldBlocks));
    if (typed) return excerpt(typed, LONGEST);
  }
  return turns[0] ? excerpt(standInTitle(turns[0]), LONGEST) : 'Side requests';
}

/** Context comes ahead of a question, so of the user's blocks in a row the last one counts. */
function firstTyped(blocks: Block[]): string {
  let found = '';
  for (const block of blocks) {
    if (found && isReply(block)) break;
    const typed = isUserText(block) ? typedIn(block.content.text) : '';
    if (typed && !BARE_COMMAND.test(typed)) found = typed;
  }
  return found;
}

/** A program may wrap all that it sends in markup, or name a stored prompt. */
function standInTitle(turn: Turn): string {
  const asked = messagesOf(turn).findLast(isUserText);
  const unwrapped = asked ? typedIn(asked.content.text.replace(TAGS, ' ')) : '';
  const storedPrompt = asString(at(turn.call.exchange.request, 'prompt', 'id'));
  return unwrapped || storedPrompt || `Conversation with ${turn.call.model ?? 'a model'}`;
}

function messagesOf({ call, prompt }: Turn): History {
  return prompt.missing.includes('messages') ? call.sent.messages : prompt.messages;
}

function isUserText({ content }: Block): boolean {
  return content.role === 'user' && content.kind === 'text';
}
