import type { Exchange, PromptLayer } from '../../../core/exchange';
import {
  asArray,
  asNumber,
  asObject,
  asString,
  at,
  isObject,
  type Json,
  type JsonObject,
  without,
} from '../../../core/json';
import { elapsed, headersOf } from '../fields';
import type { FileContext, Format } from '../format';
import { timeOf } from '../time';

const ROW_TYPES = new Set<Json | undefined>(['session_meta', 'response_item', 'turn_context', 'event_msg']);
const TIME_ORDERED_ID = /^[\da-f]{8}-[\da-f]{4}-7/;
/** A fork copies its parent's rows at once. No reply comes that fast. */
const COPYING_MS = 1000;

export const codexRollout: Format = {
  recognises: (row) => ROW_TYPES.has(row.type) && isObject(row.payload),
  hasOtherRecords: true,
  open(context) {
    const rollout = new Rollout(context);
    return (row, line) => rollout.add(row, line);
  },
};

interface Call extends Exchange {
  response: JsonObject & { output: Json[] };
}

/**
 * A rollout lists the items of the history, not requests. A request's input is the history as it stood before the
 * first item of the reply, and its usage closes it.
 */
class Rollout {
  private meta?: JsonObject;
  private settings: JsonObject = {};
  private turnId = '';
  private history: Json[] = [];
  /** False while some of the history is in no row of this file. */
  private isWhole = true;
  private compacted?: boolean;
  private readyAt?: number;
  private startedAt?: number;

  private calls = 0;
  private lastId?: string;
  /** The call that the next items of a reply belong to. */
  private open?: Call;
  private hasUsageRecords = false;
  private total?: string;

  constructor(private readonly context: FileContext) {}

  add(row: JsonObject, line: number): void {
    const payload = asObject(row.payload);
    const time = timeOf(row.timestamp);
    const type = row.type === 'event_msg' ? payload.type : row.type;
    if (type === 'session_meta' && !this.meta) {
      this.meta = payload;
      this.startedAt = time;
      this.isWhole = !payload.history_base;
    } else if (type === 'response_item') this.addItem(row, payload, line);
    else if (type === 'token_count') this.addCount(row, asObject(payload.info), line);
    else if (type === 'token_usage_record') {
      this.hasUsageRecords = true;
      this.addUsage(row, asObject(payload.usage), line);
      this.open = undefined;
    } else if (type === 'compacted') {
      this.close(row);
      this.isWhole = Array.isArray(payload.replacement_history);
      this.history = asArray(payload.replacement_history).map(asSent);
      this.compacted = true;
    } else if (type === 'turn_context' || type === 'task_started' || type === 'turn_aborted') {
      this.close(row);
      if (type === 'turn_context') this.settings = payload;
      this.turnId = asString(payload.turn_id) ?? this.turnId;
    } else if (type === 'thread_rolled_back') this.rollBack(asNumber(payload.num_turns) ?? 0);
  }

  private addItem(row: JsonObject, payload: JsonObject, line: number): void {
    if (payload.type === 'ghost_snapshot') return;
    const item = asSent(payload);
    if (isFromModel(payload)) {
      if (!this.isInherited(row)) {
        const call = (this.open ??= this.start(line));
        call.response = { ...call.response, output: [...call.response.output, item] };
        if (call.response.usage) this.emit(call);
      }
    } else if (payload.role === 'user') this.close(row);
    else this.readyAt = timeOf(row.timestamp);
    this.history.push(item);
  }

  /** The event repeats whenever rate limits change. Only a new total is a new call. */
  private addCount(row: JsonObject, info: JsonObject, line: number): void {
    const usage = asObject(info.last_token_usage);
    const total = JSON.stringify(info.total_token_usage ?? info.last_token_usage);
    if (this.hasUsageRecords || total === undefined || total === this.total) return;
    this.total = total;
    if (!usage.input_tokens) return;
    if (this.open?.response.usage) this.open = undefined;
    // Versions up to 0.4x write a reply after its usage.
    const replyFollows = !this.open;
    this.addUsage(row, usage, line);
    if (!replyFollows) this.open = undefined;
  }

  private addUsage(row: JsonObject, usage: JsonObject, line: number): void {
    if (this.isInherited(row)) return;
    const call = (this.open ??= this.start(line));
    const { response_id: id, model = call.request.model } = asObject(row.payload);
    call.response = { id, model, ...call.response, usage: usageAsBilled(usage) };
    call.status = 200;
    call.durationMs = elapsed(call.time, timeOf(row.timestamp));
    this.emit(call);
  }

  /** The next request starts no earlier than this row. A reply that never got its usage was interrupted. */
  private close(row: JsonObject): void {
    if (this.open && !this.open.response.usage) this.emit(this.open);
    this.open = undefined;
    this.readyAt = timeOf(row.timestamp);
  }

  private start(line: number): Call {
    const meta = this.meta ?? {};
    const { model, effort } = this.settings;
    // Current models get their tools and instructions as items. For others the tools are not logged.
    const isInline = this.history.some((item) => asObject(item).type === 'additional_tools');
    const instructions = isInline ? undefined : asString(at(meta, 'base_instructions', 'text'));
    const missing: PromptLayer[] = [];
    if (!isInline) missing.push('tools');
    if (!isInline && !instructions) missing.push('system');
    if (!this.isWhole) missing.push('messages');

    const call: Call = {
      source: { file: this.context.file, line },
      time: this.readyAt,
      url: '/v1/responses',
      headers: headersOf({
        'thread-id': meta.id,
        'session-id': meta.session_id,
        'x-codex-parent-thread-id': parentOf(meta),
      }),
      request: {
        model,
        ...(instructions && { instructions }),
        ...(this.isWhole && { input: [...this.history] }),
        ...(effort && { reasoning: { effort } }),
      },
      response: { output: [] },
      id: `${asString(meta.id) ?? this.context.file}:${this.startedAt ?? ''}:${++this.calls}`,
      missing: missing.length > 0 ? missing : undefined,
      follows: this.isWhole ? undefined : this.lastId,
      compacted: this.compacted,
    };
    this.compacted = undefined;
    this.lastId = call.id;
    return call;
  }

  private emit(call: Call): void {
    this.context.outbox.add({ ...call });
  }

  /** Whether a row is a fork's copy of its parent's, which was billed to the parent. */
  private isInherited(row: JsonObject): boolean {
    const meta = this.meta ?? {};
    const ownFrom = asNumber(meta.subagent_history_start_ordinal);
    if (ownFrom !== undefined) return (asNumber(row.ordinal) ?? Infinity) < ownFrom;
    if (!meta.forked_from_id && !parentOf(meta)) return false;
    const threadId = asString(meta.id) ?? '';
    if (TIME_ORDERED_ID.test(threadId) && TIME_ORDERED_ID.test(this.turnId)) {
      return this.turnId.slice(0, 13) < threadId.slice(0, 13);
    }
    return (timeOf(row.timestamp) ?? Infinity) < (this.startedAt ?? 0) + COPYING_MS;
  }

  private rollBack(turns: number): void {
    const starts = this.history.flatMap((item, i) => (typedText(item) === undefined ? [] : [i]));
    if (turns > 0) this.history = this.history.slice(0, starts.at(-turns) ?? starts[0]);
  }
}

/** What the user typed, if the item is that. Codex also sends its own context in the user's role. */
export function typedText(item: Json): string | undefined {
  const { role, content } = asObject(item);
  const text = asString(asObject(asArray(content).findLast((part) => asObject(part).text)).text) ?? '';
  return role === 'user' && !/^\s*(<[a-z_]+>|# AGENTS\.md)/.test(text) ? text : undefined;
}

export function parentOf(meta: JsonObject): string | undefined {
  return asString(meta.parent_thread_id ?? at(meta, 'source', 'subagent', 'thread_spawn', 'parent_thread_id'));
}

function isFromModel({ type, role }: JsonObject): boolean {
  return role === 'assistant' || type === 'reasoning' || (asString(type)?.endsWith('_call') ?? false);
}

function asSent(item: Json): Json {
  return isObject(item) && item.content === null ? without(item, 'content') : item;
}

function usageAsBilled(usage: JsonObject): JsonObject {
  return {
    input_tokens: usage.input_tokens,
    input_tokens_details: {
      cached_tokens: usage.cached_input_tokens,
      cache_write_tokens: usage.cache_write_input_tokens,
    },
    output_tokens: usage.output_tokens,
    output_tokens_details: { reasoning_tokens: usage.reasoning_output_tokens },
    total_tokens: usage.total_tokens,
  };
}
