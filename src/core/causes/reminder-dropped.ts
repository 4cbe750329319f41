import { isTransient } from '../apis/anthropic';
import { count, excerpt, quote } from '../base/format';
import { asArray, at, type Json } from '../base/json';
import { hasReminderTag } from '../base/prose';
import { droppedThinking } from '../cache/thinking';
import type { PromptEdit } from '../diff/changes';
import { render } from '../diff/render';
import { sharedRun } from '../diff/text';
import { isReply, type Block } from '../model/block';
import type { Fault } from '../model/fault';
import type { Simulated } from '../turns/turn';
import { historyEdits, trailingEdits } from './history';
import { located, RANK, type MissContext } from './miss-context';

/** From this many characters on, a copy in every turn of the history costs more than it saves. */
export const TOO_LONG_TO_STORE = 2000;

/** Fewer tokens than this are a reminder, however often they are sent. */
const LEAST_DOCUMENT = 1024;

const UNDER_THINKING = 'Reminder taken from under thinking';

const BASE = { cause: 'reminder-dropped', key: '', title: 'Reminder sent but not stored' } as const;

export function reminderDropped(miss: MissContext): Fault[] {
  const { readsWholeUnits, entries } = miss.turn.rules;
  const resent = resentDocument(miss);
  if (resent) {
    const { edit, tokens } = resent;
    const isMedia = edit.row.before?.content.kind === 'media';
    const what = isMedia ? 'of images or files' : `that start ${quote(edit.change.before, 40)}`;
    const orMarker =
      entries === 'anywhere' ? '' : ' Or put the breakpoint before it, so that only the document is paid for again.';
    return [
      {
        ...BASE,
        key: 'document',
        title: 'Document follows the newest question',
        message: `About ${count(tokens)} tokens ${what} are sent with each newest question and not stored, so they never stand in the same place twice.`,
        cure: `Send the document once, ahead of the history: in the system prompt or the first message.${orMarker}`,
        ...located(edit, miss),
      },
    ];
  }
  const why = readsWholeUnits ? ' This cache reuses a request only as a whole.' : '';
  return historyEdits(miss, 'reminder').map((edit) => ({
    ...BASE,
    message: `${sentAt(edit)}, and is missing from the history now.${why}`,
    cure: edit.change.before.length >= TOO_LONG_TO_STORE ? cureOfLong(edit, miss) : undefined,
    ...located(edit, miss),
  }));
}

/** A long reminder is not worth a copy in every turn of the history. */
function cureOfLong({ row }: PromptEdit, { turn }: MissContext): string | undefined {
  const { prompt, retoldBlocks, rules } = turn;
  if (prompt.messages.slice(retoldBlocks).some(({ content }) => content === row.before?.content)) {
    return 'It is the same each time, so store it where it was first sent, and send it again only when it changes.';
  }
  if (rules.readsWholeUnits || rules.bindsThinking) return undefined;
  return rules.entries === 'anywhere'
    ? 'Put it at the very end of each request, after the question and any tool results.'
    : 'Send it as a last block of its own, and put the breakpoint on the block before it.';
}

/** A long text that left the history and came again after it. One in reminder tags is meant to trail. */
export function resentDocument(miss: MissContext): { edit: PromptEdit; tokens: number } | undefined {
  const { prompt, retoldBlocks, cache } = miss.turn;
  const isLong = ({ change, row }: PromptEdit): boolean =>
    !hasReminderTag(change.before) && (change.before.length >= LEAST_DOCUMENT || row.before?.content.kind === 'media');
  if (!miss.changes.edits.some(isLong)) return undefined;
  const offset = cache.sizes.length - prompt.messages.length + retoldBlocks;
  for (const edit of historyEdits(miss, 'reminder').filter(isLong)) {
    const shares = prompt.messages.slice(retoldBlocks).map((block, i) => {
      const size = cache.sizes.upTo(offset + i) - cache.sizes.upTo(offset + i - 1);
      if (isReply(block) || block.content.kind === 'result') return 0;
      if (block.content === edit.row.before?.content) return size;
      const text = render(block.content);
      return (size * sharedRun(edit.change.before, text).length) / Math.max(text.length, 1);
    });
    const tokens = Math.round(Math.max(0, ...shares));
    if (tokens >= Math.max(LEAST_DOCUMENT, miss.turn.rules.minimum)) return { edit, tokens };
  }
  return undefined;
}

/** What a reminder that is taken back does to the model's reasoning, though the cache is read in full. */
export function reminderHarm(miss: MissContext): Fault[] {
  const { turn, earlier } = miss;
  const { rules, prompt, call } = turn;
  // The provider does not check the thinking of older accounts. A request that has a bill came from such an account.
  const isEnforced = call.failed ? /thinking|signature/i.test(call.error ?? '') : !call.usage;
  const [edit] = rules.bindsThinking || rules.dropsReasoning ? historyEdits(miss, 'reminder') : [];
  if (!edit) return rules.bindsThinking && isEnforced ? transientTakenBack(miss) : [];
  const fault = (key: string, title: string, harm: string, cure: string): Fault[] => [
    { ...BASE, key, title, message: `${sentAt(edit)}${harm}`, cure, ...located(edit, miss) },
  ];
  if (rules.bindsThinking && isEnforced && thinks(prompt.messages.slice(edit.row.to))) {
    return fault(
      'bound',
      UNDER_THINKING,
      `, and is gone now. ${refusalBy(turn)}`,
      'Store the reminder in the history, so that the thinking after it stays valid.',
    );
  }
  const { messages } = earlier.prompt;
  const isUserTurn = !edit.row.after && edit.row.before?.content.role === 'user' && trailingEdits(miss).includes(edit);
  const asked = messages.findLastIndex(
    ({ content }, i) => i < edit.row.from && content.role === 'user' && content.kind !== 'result',
  );
  const isKept =
    rules.entries === 'marked'
      ? droppedThinking(earlier.prompt, rules) === 0
      : at(call.exchange.request, 'reasoning', 'context') === 'all_turns';
  const isAfterResult = messages.at(edit.row.from - 1)?.content.kind === 'result';
  if (!rules.dropsReasoning || isKept || !isUserTurn || !isAfterResult || !thinks(messages.slice(asked + 1))) return [];
  return fault(
    'reasoning',
    'Reminder makes the model lose its reasoning',
    `, after a tool result. On ${modelOf(turn)} that starts a new user turn, which drops the reasoning of the steps before it.`,
    'On a tool step, append the reminder to the last tool result, and not as user text.',
  );
}

/** A message with `clear_at` is no part of the cache key, but the thinking after it is bound to it all the same. */
function transientTakenBack({ turn, earlier }: MissContext): Fault[] {
  const { messages } = turn.prompt;
  if (!messages.thinkings || turn.call.sent.base) return [];
  const before = asArray(earlier.call.exchange.request.messages);
  const after = asArray(turn.call.exchange.request.messages);
  const gone = before.findLastIndex((message, i) => isTransient(message) && !isTransient(after[i] ?? null));
  const isThinking = (part: Json): boolean => at(part, 'type') === 'thinking';
  if (gone < 0 || !after.slice(gone).some((message) => asArray(at(message, 'content')).some(isThinking))) return [];
  return [
    {
      ...BASE,
      key: 'bound',
      title: UNDER_THINKING,
      message: `The message with clear_at at messages[${gone}] in the turn before is gone now. ${refusalBy(turn)}`,
      cure: 'Keep sending a message with clear_at. The provider leaves it out by itself, and it costs nothing.',
      layer: 'messages',
      rank: RANK.behindText,
    },
  ];
}

function refusalBy(turn: Simulated): string {
  return `${modelOf(turn)} binds its thinking to everything before it, so the provider refuses such a request.`;
}

function modelOf({ prompt }: Simulated): string {
  return excerpt(prompt.model ?? 'this model');
}

function thinks(blocks: Block[]): boolean {
  return blocks.some(({ content }) => content.kind === 'thinking');
}

function sentAt({ change, leaf }: PromptEdit): string {
  return `${quote(change.before)} was sent at ${leaf.path} in the turn before`;
}
