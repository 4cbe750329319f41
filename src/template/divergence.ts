// Where a prompt parts from what the cache holds, and which part of the request and of the template did that.
import { commonPrefix } from '../core/diff/text';
import type { PromptLayer } from '../core/model/exchange';
import type { RenderedMismatch, RewriteKind } from '../core/model/rendering';
import { fieldsIn, type RenderedField } from './fields';
import type { TemplateSpan } from './jinja/spans';
import type { Decision, Trace } from './jinja/trace';
import type { Renderer } from './renderer';
import type { Chat } from './requests/chat';

export interface Divergence {
  mismatch: RenderedMismatch;
  /** These two describe the template's part, and so hold only where the request did nothing but grow. */
  kind: RewriteKind;
  span: TemplateSpan;
  /** The condition at `span` went another way. This is the way that it went before. */
  wasTaken?: boolean;
  /** It lies before the end of the earlier request's own text, and so costs more than the reply. */
  isInHistory: boolean;
}

interface Side {
  chat: Chat;
  trace: Trace;
  fields: RenderedField[];
  /** The text that the mismatch lies in or just before. */
  next: RenderedField | undefined;
}

const EXCERPT_LENGTH = 200;
const LONGEST_WORD = 30;
const BEGUN_WORD = /[<[][^\s<>[\]]*$|\w+$/;
const START_OF_TEMPLATE: TemplateSpan = { start: 0, end: 0, line: 1 };

/** Null where the later prompt starts with all of the earlier one and its reply. */
export function divergenceOf(renderer: Renderer, earlier: Chat, later: Chat): Divergence | null {
  const cached = renderer.cached(earlier);
  const prompt = renderer.prompt(later);
  const offset = commonPrefix(cached.text, prompt.text);
  if (offset === cached.text.length || offset === prompt.text.length) return null;

  const sideOf = (chat: Chat, trace: Trace): Side => {
    const fields = fieldsIn(renderer, chat, trace.text);
    return { chat, trace, fields, next: fields.find(({ end }) => end > offset) };
  };
  const before = sideOf(earlier, cached);
  const after = sideOf({ ...later, reply: undefined }, prompt);
  const atLaterTime = renderer.cached({ ...earlier, time: later.time });
  const isDate = commonPrefix(atLaterTime.text, prompt.text) > offset;
  const kind = isDate ? kindOfClock(renderer, earlier) : kindOf(before, after, offset);
  const field = kind === 'hoists-system' ? after.next : (before.next ?? after.next);
  const flipped = flippedCondition(cached, prompt, offset);
  const writers = [writerAt(cached, offset), writerAt(prompt, offset)];
  const writer = kind === 'hoists-system' ? writers[1] : (writers[0] ?? writers[1]);
  return {
    mismatch: {
      offset,
      layer: layerOf(field, later),
      path: field?.path ?? null,
      before: excerptAt(cached.text, offset),
      after: excerptAt(prompt.text, offset),
    },
    kind,
    span: flipped?.span ?? writer?.span ?? START_OF_TEMPLATE,
    wasTaken: flipped?.isTaken,
    isInHistory: before.next !== undefined && before.next.path !== earlier.reply?.path,
  };
}

/** Whether the template also tells two moments of one day apart. */
function kindOfClock(renderer: Renderer, chat: Chat): RewriteKind {
  const morning = new Date(chat.time).setHours(9, 0, 0);
  const evening = new Date(chat.time).setHours(20, 31, 47);
  const textAt = (time: number): string => renderer.prompt({ ...chat, time }).text;
  return textAt(morning) === textAt(evening) ? 'prints-date' : 'prints-time';
}

function kindOf(before: Side, after: Side, offset: number): RewriteKind {
  const { next } = before;
  const isIn = (side: Side, field: RenderedField): boolean =>
    side.fields.some(({ kind, path }) => kind === field.kind && path === field.path);
  const isNew = ({ path }: RenderedField): boolean => !before.chat.messages.some((message) => message.path === path);
  if (!next) return 'changes-reply-opening';
  if (after.next?.kind === 'system' && isNew(after.next)) return 'hoists-system';
  if (next.kind === 'reasoning' && !isIn(after, next)) return 'strips-reasoning';
  if (next.kind === 'tool' && after.next?.kind !== 'tool') return 'moves-tools';
  if (next.kind === 'system' && after.next?.kind !== 'system') return 'moves-system';
  if (next.path === before.chat.reply?.path) return 'changes-reply-opening';
  // Reasoning may also come inside a message's text, or as an empty block that the template adds.
  const closesReasoning = ({ trace, next }: Side): boolean => trace.text.slice(offset, next?.end).includes('</think>');
  return closesReasoning(before) && !closesReasoning(after) ? 'strips-reasoning' : 'rewrites-history';
}

/** Among the conditions that chose the two differing outputs, the last that went only one way before and the other way now. */
function flippedCondition(before: Trace, after: Trace, offset: number): Decision | undefined {
  const from = Math.min(writerAt(before, offset)?.start ?? offset, writerAt(after, offset)?.start ?? offset);
  const nearby = ({ decisions }: Trace): Decision[] =>
    decisions.filter((decision) => decision.offset >= from && decision.offset <= offset);
  const later = nearby(after);
  return nearby(before).findLast(({ span, isTaken }) => {
    const again = later.filter((decision) => decision.span === span);
    return again.length > 0 && again.every((decision) => decision.isTaken !== isTaken);
  });
}

function writerAt({ outputs }: Trace, offset: number): Trace['outputs'][number] | undefined {
  return outputs.find(({ start, end }) => start <= offset && offset < end);
}

function layerOf(field: RenderedField | undefined, { messages }: Chat): PromptLayer {
  if (field?.kind === 'tool') return 'tools';
  return field?.kind === 'system' && field.path === messages[0]?.path ? 'system' : 'messages';
}

/** From the start of the word or special token that the offset lies in. */
function excerptAt(text: string, offset: number): string {
  const [begun = ''] = BEGUN_WORD.exec(text.slice(Math.max(0, offset - LONGEST_WORD), offset)) ?? [];
  return text.slice(offset - begun.length, offset + EXCERPT_LENGTH).toWellFormed();
}
