// A task of Cline's extension, or of a fork such as Roo Code or Kilo Code. `ui_messages.json` has a row for each call.
import { basename, dirname } from 'node:path';
import { asObject, asString, asText, at, type Json, type JsonObject } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { costOf, parsedText, UNANSWERED } from '../../decoding/fields';
import type { FileContext } from '../../decoding/format';
import { usageOf } from '../../decoding/usage';
import { billedCall } from '../../rebuild/billed-call';
import { timeOf } from '../../times/time';
import { type ModelAt, modelsOfTask } from './models';

export function isTaskRow({ ts, type, say, ask }: JsonObject): boolean {
  return typeof ts === 'number' && ((type === 'say' && say !== undefined) || (type === 'ask' && ask !== undefined));
}

export class Task {
  private opening: string | undefined;
  private deletedRange = '';
  private isCompacted = false;
  private previous: string | undefined;
  /** The last request, until a row shows that its reply has begun. */
  private unanswered: Exchange | undefined;
  private started: { row: JsonObject; line: number } | undefined;
  private modelAt: ModelAt | undefined;

  constructor(private readonly context: FileContext) {}

  add(row: JsonObject, line: number): void {
    const kind = asText(row.say ?? row.ask);
    if (kind === 'task' || kind === 'text') this.opening ??= asString(row.text);
    if (kind === 'api_req_started') this.unanswered = undefined;
    if (this.showsCompaction(row)) this.markCompacted();

    if (kind === 'api_req_started') {
      this.started = { row, line };
      this.addCall(row, line, detailsOf(row));
    } else if (kind === 'api_req_finished' && this.started) {
      // The first versions gave the counts a row of their own.
      this.addCall(this.started.row, this.started.line, { ...detailsOf(this.started.row), ...detailsOf(row) });
    } else if (kind === 'deleted_api_reqs' || kind === 'subagent_usage') {
      this.isCompacted ||= kind === 'deleted_api_reqs' && Boolean(detailsOf(row).tokensIn);
      if (detailsOf(row).tokensIn)
        throw new Error('holds only the sum of the calls of a subagent or of an undone step');
    } else if (!kind.startsWith('checkpoint')) this.unanswered = undefined;
  }

  private showsCompaction(row: JsonObject): boolean {
    const range = row.conversationHistoryDeletedRange ? asText(row.conversationHistoryDeletedRange) : this.deletedRange;
    const isCut = range !== this.deletedRange;
    this.deletedRange = range;
    if (row.say === 'compaction') return detailsOf(row).status === 'completed';
    return isCut || row.say === 'condense_context' || row.say === 'sliding_window_truncation';
  }

  /** The row of a request is written before its history is cut to fit. */
  private markCompacted(): void {
    if (this.unanswered) this.context.outbox.add({ ...this.unanswered, compacted: true });
    else this.isCompacted = true;
  }

  private addCall(row: JsonObject, line: number, details: JsonObject): void {
    const { file, outbox } = this.context;
    const time = timeOf(row.ts) ?? 0;
    const stated = { model: at(row, 'modelInfo', 'modelId'), provider: at(row, 'modelInfo', 'providerId') };
    this.modelAt ??= modelsOfTask(dirname(file));
    const { model, provider } = stated.model ? stated : this.modelAt(time, asText(details.request));
    const response = responseOf(details, provider);
    if (!response) return;
    const call: Exchange = {
      source: { file, line },
      id: `cline ${time} ${asText(details.tokensIn)}`,
      time,
      ...billedCall({
        userAgent: details.apiProtocol ? 'RooCode/' : 'Cline/',
        session: basename(dirname(file)),
        provider: provider ?? details.apiProtocol,
        model,
      }),
      follows: this.previous,
      opening: this.previous ? undefined : this.opening,
      compacted: this.isCompacted || undefined,
      response,
      costUsd: costOf(details.cost),
    };
    outbox.add(call);
    if (response.error) return;
    this.unanswered = call;
    this.previous = call.id;
    this.isCompacted = false;
  }
}

function detailsOf({ text }: JsonObject): JsonObject {
  const details = parsedText(text);
  if (text && !details) throw new Error('the details of a request are not valid JSON');
  return asObject(details);
}

/** Nothing for a call that is still running. */
function responseOf(details: JsonObject, provider: Json | undefined): JsonObject | undefined {
  const {
    tokensIn: input,
    tokensOut: output,
    cacheReads: read,
    cacheWrites: written,
    streamingFailedMessage,
  } = details;
  if (input || read || written) {
    // Cline passes on the whole prompt's count from a server that is compatible with OpenAI, and its misses as writes.
    if (provider === 'openai') return { usage: usageOf({ input, output, read }) };
    // Cline writes 0 where a gateway does not count writes.
    const counts = { input, output, read, written: provider === 'anthropic' ? written : written || undefined };
    // Roo Code, which names the protocol, has counted cached tokens as input since late 2025. Cline counts the rest.
    return { usage: usageOf(counts, details.apiProtocol ? undefined : true) };
  }
  if (streamingFailedMessage) return { error: { message: streamingFailedMessage } };
  return details.cancelReason ? UNANSWERED : undefined;
}
