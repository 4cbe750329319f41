import { dirname, join, parse } from 'node:path';
import { asArray, asObject, asString, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { RecordedMessage, RecordedMessages } from '../../../core/model/client-record';
import type { Exchange } from '../../../core/model/exchange';
import { amountOf, elapsed, headersOf, isPrompt, UNANSWERED } from '../../decoding/fields';
import type { FileContext, Format } from '../../decoding/format';
import { ROWS } from '../../json/layouts';
import { appendAll, keptAfter } from '../../rebuild/recorded';
import { timeOf } from '../../times/time';
import { isToolResult, recordedIn, typedInClaude } from './record';
import { RequestBuilder } from './requests';

const ROW_KEYS = ['sessionId', 'parentUuid', 'leafUuid', 'shapeHash'];
/** A name from a log becomes part of a path only if it cannot leave the folder. */
const SAFE_NAME = /^[\w-]+$/;

/** Where a conversation stands at one row. */
interface Position {
  /** The id of the last exchange before it. */
  turn?: string;
  compacted?: boolean;
  time?: number;
  /** The first thing that the user typed. */
  opening?: string;
  messages?: RecordedMessages;
  /** It goes on from a row that was not read. */
  lacksStart?: boolean;
}

export function claudeTranscript(): Format {
  // Shared by all files, because a subagent's first row can have its parent in the main transcript.
  const positions = new Map<Json | undefined, Position>();
  return {
    recognises: (row) =>
      typeof row.type === 'string' &&
      ROW_KEYS.some((key) => key in row) &&
      !isPrompt(row) &&
      !(row.request ?? row.body),
    hasOtherRecords: true,
    open(context) {
      context.expect(ROWS);
      const transcript = new Transcript(context, positions);
      return (row, line) => transcript.add(row, line);
    },
  };
}

class Transcript {
  private readonly requests: RequestBuilder;
  private readonly turns = new Map<string, Exchange>();
  /** By agent: older versions keep subagents in the main file. */
  private readonly latest = new Map<Json | undefined, Position>();
  private readonly seen = new Set<Json | undefined>();
  /** By agent: the request that is waiting for its reply. */
  private readonly unanswered = new Map<Json | undefined, string>();
  /** What the last compaction keeps after its summary. */
  private kept: RecordedMessage[] = [];
  private session?: string;
  private lastHeaders?: { key: string; headers: Exchange['headers'] };

  constructor(
    private readonly context: FileContext,
    private readonly positions: Map<Json | undefined, Position>,
  ) {
    this.requests = new RequestBuilder(context.parser);
  }

  add(row: JsonObject, line: number): void {
    // Resuming can write earlier rows again.
    if (row.uuid !== undefined && this.seen.has(row.uuid)) return;
    this.seen.add(row.uuid);
    if (row.type !== 'assistant' && at(row.message, 'usage')) {
      this.context.outbox.doubt(row.type, { file: this.context.file, line });
    }
    this.includeSubagents(row);
    this.requests.add(row);
    if (row.type === 'api-request') this.addRequest(row, line);
    else if (typeof row.uuid === 'string') this.positions.set(row.uuid, this.advance(row, line, false));

    // A subagent's messages are echoed here, which counts where its own file is gone.
    const echoed = row.type === 'progress' ? at(row.data, 'message') : undefined;
    if (isObject(echoed)) {
      this.advance({ sessionId: row.sessionId, agentId: at(row, 'data', 'agentId') ?? '', ...echoed }, line, true);
    }
  }

  private includeSubagents(row: JsonObject): void {
    if (row.isSidechain || row.agentId) return;
    const agent = asString(at(row.toolUseResult, 'agentId'));
    if (agent && SAFE_NAME.test(agent)) this.context.include(dirname(this.context.file), `agent-${agent}.jsonl`);
    if (this.session !== undefined || typeof row.sessionId !== 'string') return;
    this.session = row.sessionId;
    // The folder has the transcript's name, or its original one if the transcript was renamed.
    for (const name of [parse(this.context.file).name, this.session]) {
      if (SAFE_NAME.test(name)) this.context.include(join(dirname(this.context.file), name, 'subagents'), '');
    }
  }

  private addRequest(row: JsonObject, line: number): void {
    const id = asString(row.id);
    if (!id || !isObject(row.params)) throw new Error('a request row with no id or parameters');
    const { request, history, missing } = this.requests.build(row);
    // Nothing was said since the last request, so this one tries it again.
    this.fail(row, undefined);
    this.unanswered.set(agentOf(row), id);
    const { turn, compacted, opening, messages, lacksStart } = this.latest.get(agentOf(row)) ?? {};
    const needsLink = missing.includes('messages') || this.context.outbox.known(turn ?? '')?.missing !== undefined;
    const sent = this.turnAt(row, line, id, request);
    sent.history = history;
    sent.time = timeOf(row.timestamp);
    sent.missing = missing.length > 0 ? missing : undefined;
    sent.follows = needsLink && turn !== id ? turn : undefined;
    sent.compacted = compacted;
    if (!history) {
      sent.opening = opening;
      sent.record = messages && { messages, lacksStart };
    }
    this.emit(id, false, sent);
  }

  private advance(row: JsonObject, line: number, isEcho: boolean): Position {
    const agent = agentOf(row);
    const before = this.positionBefore(row);
    const messages = this.messagesBefore(row, before);
    const time = timeOf(row.timestamp);
    if (row.subtype === 'api_error' || row.isApiErrorMessage)
      this.fail(row, amountOf(row.apiErrorStatus ?? at(row, 'error', 'status')));
    if (row.type === 'user' || row.type === 'assistant') this.unanswered.delete(agent);
    const turn = row.type === 'assistant' ? this.addReply(row, line, time, before, messages, isEcho) : undefined;
    const position = {
      turn: turn ?? before.turn,
      compacted: turn ? undefined : row.subtype === 'compact_boundary' || before.compacted,
      time: time === undefined ? before.time : Math.max(time, before.time ?? time),
      opening: before.opening ?? typedInClaude(row),
      messages: messages && this.withRow(messages, row),
      lacksStart: before.lacksStart && row.subtype !== 'compact_boundary',
    };
    this.latest.set(agent, position);
    return position;
  }

  private positionBefore(row: JsonObject): Position {
    const parent = row.logicalParentUuid ?? row.parentUuid;
    if (parent === null) return {};
    // Not every row is written, so a parent can be absent.
    return this.positions.get(parent) ?? this.latest.get(agentOf(row)) ?? { lacksStart: parent !== undefined };
  }

  /** The results of parallel tool calls each branch off their own call, yet all of them are sent. */
  private messagesBefore(row: JsonObject, before: Position): RecordedMessages | undefined {
    const latest = this.latest.get(agentOf(row));
    const isSameStep = before.turn !== undefined && before.turn === latest?.turn;
    const mayRewind = row.type === 'user' && !row.isMeta && !isToolResult(row);
    return (isSameStep && !mayRewind ? latest : before).messages ?? this.context.emptyRecord;
  }

  private withRow(messages: RecordedMessages, row: JsonObject): RecordedMessages {
    if (row.subtype === 'compact_boundary') {
      const firstKept = this.positions.get(at(row, 'compactMetadata', 'preservedSegment', 'headUuid'))?.messages;
      this.kept = firstKept ? keptAfter(messages, firstKept.parent.last) : [];
      return messages.take(0);
    }
    const message = recordedIn(row);
    if (!message) return messages;
    return row.isCompactSummary ? appendAll(messages, [message, ...this.kept.splice(0)]) : messages.append(message);
  }

  /** A reply has one row for each content block. Each carries the usage so far, and the last one's counts. */
  private addReply(
    row: JsonObject,
    line: number,
    end: number | undefined,
    before: Position,
    messages: RecordedMessages | undefined,
    isEcho: boolean,
  ): string | undefined {
    const message = asObject(row.message);
    const id = asString(row.requestRef ?? message.id);
    if (!id || message.model === '<synthetic>') return undefined;
    const known = this.turns.get(id);
    const turn = known ? { ...known } : this.turnAt(row, line, id, { model: row.requestedModel ?? message.model });
    if (!known) {
      // The reply is stamped when a block is complete. The row before it is nearer to the start.
      turn.time = before.time ?? end;
      turn.missing = ['tools', 'system', 'messages'];
      turn.follows = before.turn === id ? undefined : before.turn;
      turn.compacted = before.compacted;
      turn.opening = before.opening;
      turn.record = messages && { messages, lacksStart: before.lacksStart };
    }
    turn.status = 200;
    turn.durationMs = elapsed(turn.time, end);
    turn.response = turn.response && turn.response.id === message.id ? continued(turn.response, message) : message;
    this.emit(id, isEcho, turn);
    return id;
  }

  private fail(row: JsonObject, status: number | undefined): void {
    const id = this.unanswered.get(agentOf(row)) ?? '';
    const turn = this.turns.get(id);
    this.unanswered.delete(agentOf(row));
    if (turn) this.emit(id, false, { ...turn, status, response: UNANSWERED });
  }

  /** It has every field from the start, since copying an object is quick only while no field is added. */
  private turnAt(row: JsonObject, line: number, id: string, request: JsonObject): Exchange {
    return {
      source: { file: this.context.file, line },
      id,
      url: '/v1/messages',
      headers: this.headersAt(row),
      request,
      history: undefined,
      time: undefined,
      missing: undefined,
      follows: undefined,
      compacted: undefined,
      opening: undefined,
      record: undefined,
      status: undefined,
      durationMs: undefined,
      response: undefined,
    };
  }

  private headersAt(row: JsonObject): Exchange['headers'] {
    const entrypoint = asString(row.entrypoint);
    const agent = agentOf(row);
    const betas = at(row.params, 'betas');
    const key = JSON.stringify([entrypoint, row.sessionId, agent, betas]);
    if (this.lastHeaders?.key !== key) {
      const headers = headersOf({
        // This tells a program on the Agent SDK from a person at Claude Code.
        'user-agent': entrypoint && `claude-cli/ (${entrypoint})`,
        'x-claude-code-session-id': row.sessionId,
        'x-claude-code-agent-id': agent,
        'anthropic-beta': betas,
      });
      this.lastHeaders = { key, headers };
    }
    return this.lastHeaders.headers;
  }

  private emit(id: string, copy: boolean, turn: Exchange): void {
    this.turns.set(id, turn);
    this.context.outbox.add(turn, { copy });
  }
}

function continued(earlier: JsonObject, message: JsonObject): JsonObject {
  const content = [...asArray(earlier.content), ...asArray(message.content)];
  return { ...earlier, ...message, content, diagnostics: message.diagnostics ?? earlier.diagnostics };
}

function agentOf(row: JsonObject): Json | undefined {
  return row.agentId ?? (row.isSidechain ? 'sidechain' : undefined);
}
