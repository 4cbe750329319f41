import { count, duration } from '../base/format';
import { SEND_LESS } from '../causes/expired';
import { TOO_LONG_TO_STORE } from '../causes/reminder-dropped';
import { idleSeconds } from '../causes/miss-context';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import { trailingHarm } from '../reminders/advice';
import type { Turn } from '../turns/turn';
import {
  canDefer,
  diagnosticsMeans,
  effortMeans,
  instructionMeans,
  keepAliveMeans,
  subsetMeans,
  toolMeans,
} from './means';

/** What to do about each cause. A function fits its cure to what the turn's model has. docs/causes.md has a section for each. */
const CURES: Record<CauseId, string | ((turn: Turn, fault: Fault) => string)> = {
  'dynamic-value': (turn) =>
    `Move the value into a reminder in the newest user turn, and keep that reminder in the history.${asInstruction(turn)}`,
  'system-changed': systemCure,
  'system-hoisted': 'Send such a notice in the user role, inside <system-reminder> tags.',
  'lines-reordered': 'Sort the listing before it goes into the prompt.',
  'key-order': 'Serialise the JSON the same way each time, and replay tool arguments as they arrived.',
  'tool-set-changed': toolSetCure,
  'tools-reordered': 'Sort a copy of the tools by name just before the request.',
  'tool-edited': toolEditCure,
  'history-trimmed': 'Drop history rarely and in large steps, at user turns.',
  'history-rewritten': 'Replay earlier messages exactly as they were sent, and prune rarely and in large steps.',
  'reminder-dropped': droppedReminderCure,
  'reply-altered': 'Replay each reply exactly as it came, with its reasoning.',
  'template-rewrote':
    'Use a switch of the chat template that keeps earlier turns as they were, if it has one. Give the template with --template to see the line.',
  'unsafe-fork':
    "Send the conversation's own model, tools and system prompt, and put the task in a last user message. A much cheaper model can cost less all the same, which what-if shows.",
  'model-changed':
    'Switch between tasks, when the history is short, or hand a short brief to a subagent. What-if shows whether staying on one model costs less.',
  'route-changed': 'Pin each conversation to one host and region, and balance the load between conversations.',
  'params-changed': parameterCure,
  'cache-key-changed': 'Use one key for all requests that share a prefix.',
  expired: pauseCure,
  evicted: 'Give the engine more room for its cache.',
  'caching-off': 'Send these requests with caching on, to an endpoint that has it.',
  'no-breakpoint': ({ parent }) =>
    parent ? 'Mark the end of the system prompt and the newest message for caching.' : MARK_THE_START,
  'breakpoint-misplaced': ({ parent }) =>
    parent ? 'Put one breakpoint at the end of the system prompt and one on the newest message.' : MARK_THE_START,
  'breakpoint-invalid': 'Send at most four markers, on content blocks, with the long-lived ones first.',
  'unread-write': 'Mark only the end of what these requests share.',
  'below-minimum': ({ rules }) =>
    `Caching starts once the prompt is long enough${rules.minimum ? `, at ${count(rules.minimum)} tokens` : ''}. If it never gets there, put more of the fixed text first, or use a model with a lower minimum.`,
  'lookback-exceeded': 'Add a breakpoint on the last block of the turn before.',
  'concurrent-write': 'Send one request first, and the others once its reply has begun.',
  unexplained: unexplainedCure,
};

const MARK_THE_START =
  'Put a breakpoint at the end of what these requests share, such as the system prompt. A question that nothing continues needs none.';

/** Each renewal costs a read, so more than about this many cost more than the miss. */
const MOST_RENEWALS = 12;

/** No cure is priced here. What-if does that, by a replay. */
export function cureOf(fault: Fault, turn: Turn): string {
  const cure = fault.cure ?? CURES[fault.cause];
  return typeof cure === 'string' ? cure : cure(turn, fault);
}

function asInstruction(turn: Turn): string {
  const means = instructionMeans(turn);
  return means ? ` On this model it can also be ${means}, added to the history.` : '';
}

function systemCure(turn: Turn, { change }: Fault): string {
  const stored = 'Keep the system prompt fixed, and send what changes as a reminder that stays in the history.';
  const isLarge = (change?.after.length ?? 0) >= TOO_LONG_TO_STORE;
  if (!isLarge || !canTrail(turn)) return stored + asInstruction(turn);
  return `${stored} So large a section may cost less at the end of each request, after the last breakpoint: what-if prices both.`;
}

function canTrail(turn: Turn): boolean {
  return !turn.rules.readsWholeUnits && !trailingHarm([turn]);
}

function droppedReminderCure(turn: Turn, { change }: Fault): string {
  const newest = turn.prompt.messages.slice(turn.retoldBlocks);
  const isSame = newest.some(({ content }) => content.text === change?.before);
  const stored = `Store the reminder in the history, so that later requests replay it.${isSame ? ' It is the same each time, so once is enough.' : ''}`;
  if (turn.rules.entries !== 'anywhere' && canTrail(turn)) {
    return `${stored} Or send it as the last block, and move the breakpoint to the block before it.`;
  }
  const canClear = turn.prompt.api === 'anthropic' && turn.rules.takesSystemMessages;
  return canClear
    ? `${stored} A system message with clear_at (beta) stays there, and is shown only once: put the breakpoint on the block before it.`
    : stored;
}

function toolSetCure(turn: Turn): string {
  const change = toolMeans(turn);
  const subset = subsetMeans(turn);
  const sentences = [
    'Send the same tools on every turn, and enforce modes where tools are run.',
    change && `Change what is offered with ${change}.`,
    subset && `Say which may be called with ${subset}.`,
    canDefer(turn) && 'Load those that arrive late on demand.',
  ];
  return sentences.filter(Boolean).join(' ');
}

function toolEditCure(turn: Turn): string {
  const means = toolMeans(turn);
  const fixed = 'Keep definitions fixed within a conversation, and send what changes as a reminder.';
  return means ? `${fixed} Or redefine the tool with ${means}.` : fixed;
}

function parameterCure(turn: Turn, { param }: Fault): string {
  const name = turn.params.find(({ path }) => path === param)?.name;
  const means = name === 'effort' ? effortMeans(turn) : undefined;
  return means
    ? `Leave this parameter as the conversation began, and change the effort with ${means}.`
    : 'Keep this parameter the same for the whole conversation.';
}

function pauseCure(turn: Turn): string {
  const { rules, parent, sibling, cache } = turn;
  const earlier = parent ?? sibling;
  const pause = (earlier && idleSeconds({ turn, earlier })) ?? Infinity;
  const ttl = (earlier?.cache ?? cache).writes.at(-1)?.ttl ?? rules.ttl;
  if (ttl < rules.ttl) return 'Leave out the short retention that the request asks for, if you may.';
  const renewal = pause <= ttl * MOST_RENEWALS ? keepAliveMeans(turn) : undefined;
  const options = [
    renewal && `keep the cache alive during a pause, by sending the last request again with ${renewal}`,
    rules.longTtl && pause < rules.longTtl && `ask for the lifetime of ${duration(rules.longTtl)}`,
  ].filter((option) => typeof option === 'string');
  if (!options.length) return SEND_LESS;
  return `If such pauses are common, ${options.join(', or ')}. What-if shows ${options.length > 1 ? 'which' : 'whether that'} pays.`;
}

function unexplainedCure(turn: Turn): string {
  const field = diagnosticsMeans(turn);
  const gateway = 'check for a gateway that alters requests or spreads them over accounts.';
  return field
    ? `If it repeats, send ${field}, so that the provider says why, and ${gateway}`
    : `If it repeats, ${gateway}`;
}
