import { capitalised, excerpt, quote } from '../base/format';
import { asArray, asText, at } from '../base/json';
import { droppedThinking } from '../cache/thinking';
import type { PromptEdit } from '../diff/changes';
import { isReply } from '../model/block';
import type { Fault } from '../model/fault';
import { nextReply } from '../model/history';
import { historyEdits } from './history';
import {
  excerptsAtDifference,
  describeChange,
  isDiagnosed,
  located,
  placeOf,
  RANK,
  type MissContext,
} from './miss-context';

const BASE = { cause: 'history-rewritten', layer: 'messages' } as const;

const AFTER_THE_HISTORY = 'Send text that changes after the history, as a reminder in the newest user turn.';

const BY_PROVIDER = {
  'dropped thinking': {
    title: 'Thinking dropped by the provider',
    cure: 'Keep it with a clear_thinking edit in context_management that has keep: "all", or use a newer model.',
  },
  'unbound thinking': {
    title: 'Thinking dropped by the provider',
    cure: 'Replay thinking only to the model and account that made it, with all text before it unchanged.',
  },
  'context edit': {
    title: 'Context edited by the provider',
    cure: 'Raise the trigger and clear_at_least in context_management, so that it clears rarely and much at once.',
  },
  'dropped reasoning': {
    title: 'Reasoning dropped by the provider',
    cure: 'From GPT-5.6 on, reasoning.context: "all_turns" keeps it. Earlier models always drop it.',
  },
  diagnosed: { title: 'History changed' },
};

export function historyRewritten(miss: MissContext): Fault[] {
  return [...blankBlock(miss), ...moved(miss), ...newCallIds(miss), ...byClient(miss), ...byProvider(miss)];
}

function blankBlock(miss: MissContext): Fault[] {
  const edit = miss.changes.edits.find(({ nature }) => nature === 'blank');
  if (!edit) return [];
  const { before, after } = edit.row;
  const isCarrier = (before ?? after)?.mark !== undefined;
  const block = `A blank block${isCarrier ? ' that carries a cache marker' : ''}`;
  return [
    {
      ...BASE,
      ...located(edit, miss),
      key: 'blank',
      title: 'Blank block comes and goes',
      message: `${block} ${before ? 'has left' : 'was put into'} the history at ${edit.leaf.path}.`,
      cure: isCarrier
        ? 'Put the marker on the real block before it, and send no block only to carry one.'
        : 'Leave blank blocks out of every request, the first included.',
    },
  ];
}

function moved(miss: MissContext): Fault[] {
  const edits = miss.changes.edits.filter(({ nature }) => nature === 'moved');
  const [edit] = edits;
  const block = edit?.row.before ?? edit?.row.after;
  if (!edit || !block) return [];
  const base = { ...BASE, key: 'order', ...located(edit, miss), change: undefined };
  const { kind } = block.content;
  if (kind === 'result' || kind === 'call') {
    const message = `The same tool ${kind}s came in another order, from ${block.path} on.`;
    const cure =
      'Put the results of parallel calls in the order of the calls, both when you send and when you store them.';
    return [{ ...base, title: `Tool ${kind}s in another order`, message, cure }];
  }
  const isAlone = edits.every(({ row }) => (row.before ?? row.after)?.content === block.content);
  if (isAlone && kind === 'text' && !isReply(block)) return [movingInstruction(edit, miss)];
  const message = `The same messages came in another order, from ${block.path} on.`;
  const cure = `Keep the history in the order in which it was sent. ${AFTER_THE_HISTORY}`;
  return [{ ...base, title: 'Messages in another order', message, cure }];
}

function movingInstruction(edit: PromptEdit, miss: MissContext): Fault {
  return {
    ...BASE,
    ...located(edit, miss),
    key: 'instruction',
    title: 'Instruction moves through the history',
    message: `${quote(edit.change.before || edit.change.after)} stands in another place than in the turn before, which changes the history from ${edit.leaf.path} on.`,
    cure: 'Leave it where it was first sent, or put it into the system prompt. If it must be near the end, send it as the last block, after the breakpoint.',
  };
}

function newCallIds(miss: MissContext): Fault[] {
  const edit = miss.changes.edits.find(({ nature }) => nature === 'call-id');
  if (!edit) return [];
  const [from, to] = excerptsAtDifference(edit.change.before, edit.change.after, 32);
  return [
    {
      ...BASE,
      key: 'call id',
      title: 'Tool call ids change',
      message: `The id of a tool call (${edit.leaf.path}) changed from “${from}” to “${to}”.`,
      cure: 'Store the id of each tool call, and replay the same id in the call and in its result.',
      ...located(edit, miss),
    },
  ];
}

function byClient(miss: MissContext): Fault[] {
  return [...historyEdits(miss, 'moving').map((edit) => movingInstruction(edit, miss)), ...edited(miss)];
}

function edited(miss: MissContext): Fault[] {
  const [edit] = historyEdits(miss, 'rewritten');
  if (!edit) return [];
  const { before, after } = edit.row;
  const kind = (before ?? after)?.content.kind ?? '';
  let message = `${capitalised(placeOf(edit).long)} was sent differently this time: ${describeChange(edit)}.`;
  if (!before) message = `A block was put into the history at ${edit.leaf.path}: ${describeChange(edit)}.`;
  if (!after && kind === 'thinking') message = `The thinking block at ${edit.leaf.path} is no longer sent.`;
  if (!isContextAhead(edit, miss)) {
    return [{ ...BASE, key: kind, title: 'History rewritten', message, ...located(edit, miss) }];
  }
  const title = 'Changing text ahead of the history';
  return [{ ...BASE, key: 'ahead', title, message, cure: AFTER_THE_HISTORY, ...located(edit, miss) }];
}

/** Text that the program puts before the dialogue, such as retrieved notes, and that it wrote anew but did not prune. */
function isContextAhead({ row }: PromptEdit, { changes }: MissContext): boolean {
  const { content } = row.after ?? {};
  if (content?.kind !== 'text') return false;
  const isAhead = row.from < nextReply(changes.before.messages, 0) || ['system', 'developer'].includes(content.role);
  return isAhead && content.text.length * 2 > (row.before ? row.before.content.text.length : 0);
}

function byProvider(miss: MissContext): Fault[] {
  const { turn, earlier } = miss;
  const fault = (key: keyof typeof BY_PROVIDER, message: string, rank: number): Fault[] => [
    { ...BASE, ...BY_PROVIDER[key], key, message, rank },
  ];
  const dropped = Math.min(
    droppedThinking(turn.prompt, turn.rules),
    turn.prompt.messages.take(turn.retoldBlocks).thinkings,
  );
  if (dropped > droppedThinking(earlier.prompt, earlier.rules)) {
    const message = `On ${turn.prompt.model ?? 'this model'}, a new user turn makes the provider drop earlier thinking blocks, which loses the history from the first of them.`;
    return fault('dropped thinking', message, RANK.behindText - 1);
  }
  const transformations = asArray(turn.call.exchange.response?.input_transformations);
  const unbound = transformations.find((one) => at(one, 'type') === 'thinking_dropped');
  if (unbound) {
    const [path, reason] = [at(unbound, 'path'), at(unbound, 'reason')].map((value) => excerpt(asText(value ?? '')));
    const message = `The provider reports that it dropped the thinking at ${path} (${reason}), which loses the history from there.`;
    return fault('unbound thinking', message, RANK.plausible);
  }
  if (asArray(at(turn.call.exchange.response, 'context_management', 'applied_edits')).length) {
    return fault('context edit', 'The provider applied context_management edits to the history.', RANK.plausible);
  }
  if (isDiagnosed(miss, 'messages')) {
    const message =
      'The provider reports that earlier messages changed; this log does not hold them as they were sent.';
    return fault('diagnosed', message, RANK.behindText);
  }
  const isAsked = turn.prompt.messages.slice(turn.retoldBlocks).some(({ content }) => content.role === 'user');
  const hasReasoning = earlier.prompt.messages.thinkings > 0;
  const context =
    at(turn.call.exchange.request, 'reasoning', 'context') ??
    (turn.rules.provider === 'openai' && turn.rules.dropsReasoning && 'current_turn');
  if (!isAsked || !hasReasoning || context !== 'current_turn' || miss.read === 0) return [];
  const message =
    'A new user turn probably made the provider drop the earlier reasoning items, as reasoning.context is current_turn.';
  return fault('dropped reasoning', message, RANK.plausible + 1);
}
