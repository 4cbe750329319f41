import { Chain } from '../../../core/base/chain';
import { asNumber, asObject, asString, at, type Json, type JsonObject } from '../../../core/base/json';
import type { Exchange, PromptLayer } from '../../../core/model/exchange';
import { elapsed, headersOf } from '../../decoding/fields';
import type { FileContext } from '../../decoding/format';
import { remembered } from '../../json/remembered';
import { timeOf } from '../../times/time';
import { CodexHistory } from './history';
import { isInherited, parentOf } from './threads';

interface Call extends Exchange {
  response: JsonObject & { output: Json[] };
}

/**
 * A rollout lists the items of the history, not requests. A request's input is the history as it stood before the
 * first item of the reply, and its usage closes it.
 */
export class Rollout {
  readonly history = new CodexHistory();
  private meta: JsonObject = {};
  private settings: JsonObject = {};
  private hasOwnSettings = false;
  private defaultEffort?: Json;
  private turnId?: Json;
  private compacted?: boolean;
  /** When the last thing was recorded that the next request waits for. */
  private readyAt?: number;

  private calls = 0;
  private lastId?: string;
  /** The call that the next items of a reply belong to. */
  private open?: Call;
  private hasUsageRecords = false;
  private total?: string;

  constructor(private readonly context: FileContext) {}

  add(row: JsonObject, line: number): void {
    const payload = asObject(row.payload);
    const ordinal = asNumber(row.ordinal);
    const kind = row.type === 'event_msg' ? payload.type : row.type;
    switch (kind) {
      case 'session_meta':
        // A second one is the parent's, in a fork.
        if (this.meta.id === undefined) this.meta = payload;
        break;
      case 'response_item':
        if (payload.type !== 'ghost_snapshot') this.addItem(row, payload, line);
        break;
      case 'token_count':
        if (!this.hasUsageRecords) this.addCount(row, asObject(payload.info), line);
        break;
      case 'token_usage_record':
        this.hasUsageRecords = true;
        this.addUsage(row, asObject(payload.usage), line);
        this.close(row);
        break;
      case 'compacted':
        this.close(row);
        this.history.replace(
          Array.isArray(payload.replacement_history) ? Chain.from(payload.replacement_history) : undefined,
          ordinal,
        );
        this.compacted = true;
        break;
      case 'thread_rolled_back':
        this.history.rollBack(asNumber(payload.num_turns) ?? 0, ordinal);
        break;
      case 'turn_context':
      case 'task_started':
      case 'turn_aborted':
        this.close(row);
        this.turnId = payload.turn_id ?? this.turnId;
        if (row.type === 'turn_context') this.addSettings(row, payload);
        break;
      default:
        if (at(payload.info, 'last_token_usage')) this.context.outbox.doubt(kind, { file: this.context.file, line });
    }
  }

  /** A subagent spells out the effort that its parent left to the model's default. That is no change on the wire. */
  private addSettings(row: JsonObject, { model, effort }: JsonObject): void {
    const isOwn = !isInherited(row, this.turnId, this.meta);
    if (model !== this.settings.model) this.defaultEffort = undefined;
    else if (isOwn && !this.hasOwnSettings && !this.settings.effort) this.defaultEffort = effort;
    this.hasOwnSettings ||= isOwn;
    this.settings = { model, effort: effort === this.defaultEffort ? undefined : effort };
  }

  private addItem(row: JsonObject, item: JsonObject, line: number): void {
    if (item.role === 'user') this.close(row);
    else if (!isFromModel(item)) this.readyAt = timeOf(row.timestamp);
    else if (!isInherited(row, this.turnId, this.meta)) {
      const call = (this.open ??= this.start(line));
      call.response = { ...call.response, output: [...call.response.output, item] };
      if (call.response.usage) this.emit(call);
    }
    this.history.push(item, asNumber(row.ordinal));
  }

  /** The event repeats whenever rate limits change. Only a new total is a new call. */
  private addCount(row: JsonObject, info: JsonObject, line: number): void {
    const usage = asObject(info.last_token_usage);
    const total = JSON.stringify(info.total_token_usage ?? usage);
    if (!usage.input_tokens || total === this.total) return;
    this.total = total;
    if (this.open?.response.usage) this.open = undefined;
    // Early versions write a reply after its usage.
    const replyFollows = !this.open;
    this.addUsage(row, usage, line);
    if (!replyFollows) this.close(row);
  }

  private addUsage(row: JsonObject, usage: JsonObject, line: number): void {
    if (isInherited(row, this.turnId, this.meta)) return;
    const call = (this.open ??= this.start(line));
    const { response_id: id, model } = asObject(row.payload);
    call.response = { output: call.response.output, id, model, usage: usageAsBilled(usage) };
    call.status = 200;
    call.durationMs = elapsed(call.time, timeOf(row.timestamp));
    this.emit(call);
  }

  /** A reply that never got its usage was interrupted. */
  private close(row: JsonObject): void {
    if (this.open && !this.open.response.usage) this.emit(this.open);
    this.open = undefined;
    this.readyAt = timeOf(row.timestamp);
  }

  private start(line: number): Call {
    const { meta, compacted, lastId } = this;
    const { request, history, missing } = requestOf(this.history, this.settings, meta);
    this.compacted = undefined;
    this.calls++;
    // A thread keeps its id when it is rewound into a new file.
    this.lastId = `${asString(meta.id) ?? this.context.file}:${timeOf(meta.timestamp) ?? 0}:${this.calls}`;
    return {
      source: { file: this.context.file, line },
      time: this.readyAt,
      url: '/v1/responses',
      headers: headersIn(meta),
      status: undefined,
      durationMs: undefined,
      request,
      history,
      response: { output: [] },
      id: this.lastId,
      missing,
      follows: request.input ? undefined : lastId,
      compacted,
    };
  }

  private emit(call: Call): void {
    this.context.outbox.add({ ...call });
  }
}

const headersIn = remembered((meta: JsonObject) =>
  headersOf({ 'thread-id': meta.id, 'session-id': meta.session_id, 'x-codex-parent-thread-id': parentOf(meta) }),
);

function requestOf(
  { items, hasTools }: CodexHistory,
  { model, effort }: JsonObject,
  meta: JsonObject,
): Pick<Exchange, 'request' | 'history' | 'missing'> {
  // The session's id is the cache key. Subagents share it, and a fork gets a new one.
  const key = meta.session_id;
  const request: JsonObject = { model };
  if (effort) request.reasoning = { effort };
  if (key) request.prompt_cache_key = key;
  if (!items) return { request, missing: ['tools', 'system', 'messages'] };
  // Where tools are no items of the history, they are not logged.
  const instructions = hasTools ? undefined : asString(at(meta, 'base_instructions', 'text'));
  if (instructions) request.instructions = instructions;
  request.input = [];
  const history = { field: 'input', items };
  if (hasTools) return { request, history };
  const missing: PromptLayer[] = instructions ? ['tools'] : ['tools', 'system'];
  return { request, history, missing };
}

function isFromModel({ type, role }: JsonObject): boolean {
  return role === 'assistant' || type === 'reasoning' || (asString(type)?.endsWith('_call') ?? false);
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
