import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import { PRICED_CURES, type Course } from './priced-cures';

/** What to do about each cause, in one sentence. docs/causes.md has a section for each. */
const CURES: Record<CauseId, string> = {
  'dynamic-value': 'Move the value into a reminder in the newest user turn, and keep that reminder in the history.',
  'system-changed': 'Keep the system prompt fixed, and send what changes as a reminder that stays in the history.',
  'lines-reordered': 'Sort the listing before it goes into the prompt.',
  'key-order': 'Serialise the JSON the same way each time, and replay tool arguments as they arrived.',
  'tool-set-changed': 'Send the same tools on every turn; defer late ones, and enforce modes where tools are run.',
  'tools-reordered': 'Sort a copy of the tools by name just before the request.',
  'tool-edited': 'Keep definitions fixed within a conversation, and send what changes as a reminder.',
  'history-trimmed': 'Drop history rarely and in large steps, at user turns.',
  'history-rewritten': 'Replay earlier messages exactly as they were sent, and prune rarely and in large steps.',
  'reminder-dropped': 'Store the reminder in the history, so that later requests replay it.',
  'reply-altered': 'Replay each reply exactly as it came, with its reasoning.',
  'unsafe-fork': "Send the conversation's own model, tools and system prompt, and put the task in a last user message.",
  'model-changed': 'Stay on one model, and hand a short brief to a subagent where another is needed.',
  'route-changed': 'Pin each conversation to one host and region, and balance the load between conversations.',
  'params-changed': 'Keep this parameter the same for the whole conversation.',
  'cache-key-changed': 'Use one key for all requests that share a prefix.',
  expired: 'If such pauses are common and a longer lifetime would bridge them, what-if shows whether it pays.',
  'caching-off': 'Send these requests with caching on, to an endpoint that has it.',
  'no-breakpoint': 'Mark the end of the system prompt and the newest message for caching.',
  'breakpoint-misplaced': 'Put one breakpoint at the end of the system prompt and one on the newest message.',
  'breakpoint-invalid': 'Send at most four markers, on content blocks, with the long-lived ones first.',
  'below-minimum': 'Nothing needs mending: caching starts once the prompt is long enough.',
  'lookback-exceeded': 'Add a breakpoint on the last block of the turn before.',
  'concurrent-write': 'Send one request first, and the others once its reply has begun.',
  unexplained: "If it repeats, turn on the provider's cache diagnostics and check for a gateway that alters requests.",
};

/** The cure for a fault. Where the usual one would have cost more on this traffic, it is not recommended. */
export function cureOf({ cause, cure }: Fault, course?: Course): string {
  return (course && PRICED_CURES[cause]?.(course)) ?? cure ?? CURES[cause];
}
