// Which part each message block belongs to.
import { toolName } from '../apis/message';
import { memoised, once } from '../base/memoise';
import { isReminder } from '../lineage/purpose';
import { isReply, type Content } from '../model/block';
import type { History } from '../model/history';
import { calledName } from '../turns/tool-calls';
import { toolPart } from './head';
import type { Part, PartKind } from './part';

const USER = group('user', 'User messages');
const REMINDERS = group('reminder', 'Reminders');
const REPLIES = group('reply', 'Replies');
export const THINKING = group('thinking', 'Thinking');
const CALLS = group('call', 'Tool calls');
const MEDIA = group('media', 'Images and files');
const SUMMARIES = group('summary', 'Summaries');
export const UNSEEN_MESSAGES: Part = { ...group('unseen', 'Messages not in this log'), id: 'unseen-messages' };

/** The part of the last block of a history. The blocks before it tell which tool a result came from. */
export const partOfLast = once((history: History): Part => {
  const block = history.last;
  if (!block) return UNSEEN_MESSAGES;
  switch (block.content.kind) {
    case 'gap':
      return UNSEEN_MESSAGES;
    case 'tool':
      return toolPart(toolName(block));
    case 'call':
      return CALLS;
    case 'result':
      return resultsPart(toolOfResult(block.content, history));
    case 'thinking':
      return THINKING;
    case 'media':
      return MEDIA;
    case 'compaction':
      return SUMMARIES;
    default:
      if (isReply(block)) return REPLIES;
      return isReminder(block) ? REMINDERS : USER;
  }
});

function toolOfResult({ name, callId }: Content, history: History): string {
  if (name !== undefined) return name;
  const call = history.findLast(({ content }) => content.kind === 'call' && content.callId === callId);
  return call ? calledName(call.content) : 'Tool';
}

const resultsPart = memoised((name): Part => ({ id: `results:${name}`, kind: 'result', layer: 'messages', name }));

function group(kind: PartKind, name: string): Part {
  return { id: kind, kind, layer: 'messages', name };
}
