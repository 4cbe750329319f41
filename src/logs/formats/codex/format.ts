import { asNumber, asObject, asString, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { Decoder, FileContext, Format } from '../../decoding/format';
import { ROWS } from '../../json/layouts';
import { timeOf } from '../../times/time';
import type { CodexHistory } from './history';
import { Rollout } from './rollout';
import { foldersOf } from './threads';

const ROW_TYPES = new Set<Json | undefined>(['session_meta', 'response_item', 'turn_context', 'event_msg']);
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(?=(\.jsonl(\.zst)?)?$)/;

/** A fork can name a place in another rollout instead of copying it. Its rows wait until that one has been read. */
interface Fork {
  startedAt: number;
  decode(): void;
}

export function codexRollout(): Format {
  const histories = new Map<Json | undefined, CodexHistory>();
  const waiting = new Map<string, Fork>();

  function open(context: FileContext): Decoder {
    context.expect(ROWS);
    const rollout = new Rollout(context);
    let held: [JsonObject, number][] | undefined;
    let isFirst = true;
    return (row, line) => {
      const payload = asObject(row.payload);
      includeThread(payload.new_thread_id ?? at(payload, 'item', 'agent_thread_id'), context);
      if (isFirst) histories.set(UUID.exec(context.file)?.[0] ?? payload.id, rollout.history);
      const base = payload.history_base;
      if (isFirst && isObject(base)) {
        includeThread(base.thread_id, context);
        held = [];
        waiting.set(context.file, {
          startedAt: timeOf(row.timestamp) ?? 0,
          decode() {
            rollout.history.replace(histories.get(base.thread_id)?.before(asNumber(base.end_ordinal_exclusive) ?? 0));
            for (const [row, line] of held ?? []) rollout.add(row, line);
            held = undefined;
          },
        });
      }
      isFirst = false;
      if (held) held.push([row, line]);
      else rollout.add(row, line);
    };
  }

  return {
    recognises: (row) => ROW_TYPES.has(row.type) && isObject(row.payload),
    hasOtherRecords: true,
    open,
    settle() {
      for (const fork of [...waiting.values()].sort((a, b) => a.startedAt - b.startedAt)) fork.decode();
      waiting.clear();
    },
    forget: (file) => waiting.delete(file),
  };
}

function includeThread(thread: Json | undefined, context: FileContext): void {
  const id = UUID.exec(asString(thread) ?? '')?.[0];
  if (!id) return;
  for (const folder of foldersOf(id, context.file)) {
    for (const ending of ['.jsonl', '.jsonl.zst']) context.include(folder, id + ending);
  }
}
