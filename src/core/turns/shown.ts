// The prompt that views show of a turn: the request, or for a transcript the client's record of it. No verdict uses it.
import { BlockStore } from '../apis/block-store';
import { ended, message, parts } from '../apis/message';
import { once } from '../base/memoise';
import type { Sizes } from '../cache/sizes';
import type { Block } from '../model/block';
import type { ClientRecord, RecordedMessages } from '../model/client-record';
import type { History } from '../model/history';
import type { Prompt } from '../model/prompt';
import { firstRecordSizes, type RecordSizes, nextRecordSizes, sizesOfBlocks } from './record-sizes';
import type { Turn } from './turn';

export interface Shown {
  /** Of a client's record, the last block of `system` is of the kind `gap` and stands for all that the log lacks. */
  prompt: Prompt;
  /** Counted over the tools, the system prompt and the messages of `prompt`. */
  sizes: Sizes;
  /** The messages are the client's record, and not what it sent. Their paths lead nowhere. */
  isRecord: boolean;
}

/** The names of the gap in a client's record. */
const UNSEEN_HEAD = 'Tools and system prompt';
const UNSEEN_START = 'Tools, system prompt and earlier messages';

/** One store for each log, by the empty list from which all its records grow. */
const storeOf = once<RecordedMessages, BlockStore>(() => new BlockStore());

const recordSizes = new WeakMap<Turn, RecordSizes | undefined>();

/** The blocks of a record are made when they are first asked for, and each turn costs what is new in it. */
export function shownOf(turn: Turn): Shown {
  const prompt = shownPrompt(turn);
  const sized = recordOf(turn) && recordSizesOf(turn);
  if (!sized) return { prompt, sizes: turn.cache.sizes, isRecord: false };
  return { prompt, sizes: sizesOfBlocks(sized, prompt, turn.rules.tokenizer), isRecord: true };
}

/** As `shownOf(turn).prompt`, without the work of sizing it. */
export function shownPrompt(turn: Turn): Prompt {
  return recordOf(turn) ? recordedPrompt(turn) : turn.prompt;
}

/** The blocks of a turn's reply. Empty where the log does not hold it. */
export function replyOf({ call }: Turn): Block[] {
  const { record } = call.exchange;
  if (record?.reply === undefined) return call.reply();
  return ended(parts(storeOf(record.messages.take(0)), 'reply', record.reply, 'assistant'));
}

export function recordOf({ call, prompt }: Turn): ClientRecord | undefined {
  return prompt.missing.includes('messages') ? call.exchange.record : undefined;
}

const recordedPrompt = once((turn: Turn): Prompt => {
  const { prompt } = turn;
  const recorded = recordOf(turn)?.messages;
  if (!recorded) return prompt;
  const store = storeOf(recorded.take(0));
  const messages: History = store.history('record', recorded, (raw, path) => message(store, path, raw, ['content']));
  const lacksHead = prompt.missing.some((layer) => layer !== 'messages');
  const name = recordOf(turn)?.lacksStart ? UNSEEN_START : UNSEEN_HEAD;
  const unseen = lacksHead ? [store.gap('system', 'system', name)] : [];
  return { ...prompt, system: [...prompt.system, ...unseen], messages };
});

/** Each turn's sizes build on its parent's. A loop, since a conversation is too long for recursion. */
function recordSizesOf(turn: Turn): RecordSizes | undefined {
  const unsized: Turn[] = [];
  let known: Turn | null = turn;
  while (known && recordOf(known) && !recordSizes.has(known)) {
    unsized.push(known);
    known = known.parent;
  }
  let sizes = known ? recordSizes.get(known) : undefined;
  for (const next of unsized.reverse()) {
    const { messages } = recordedPrompt(next);
    const billed = next.call.firstPass?.prompt || undefined;
    // A compaction drops the earlier messages that the record lacked.
    const hasOtherGap = next.parent && recordOf(next.parent)?.lacksStart && !recordOf(next)?.lacksStart;
    sizes =
      sizes?.isBilled && !hasOtherGap
        ? nextRecordSizes(sizes, messages, billed)
        : firstRecordSizes(messages, billed, next.rules.tokenizer);
    recordSizes.set(next, sizes);
  }
  return sizes;
}
