import { basename, dirname, join } from 'node:path';
import { asArray, asString, at, type Json, type JsonObject, without } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { bodyOf, elapsed, headersOf, UNANSWERED } from '../../decoding/fields';
import type { FileContext, Format } from '../../decoding/format';
import { timeOf } from '../../times/time';

const REQUEST_FILE = /^[\da-f-]{36}\.request\.json$/;
const RESPONSE_FILE = /\.response\.json$/;
/** The longest that a call is believed to take. */
const MAX_CALL_MS = 3_600_000;

interface Request {
  context: FileContext;
  exchange: Exchange;
  messages: Json[];
  /** What was last handed over. */
  sent?: Exchange;
}

interface Answered extends Request {
  row: JsonObject;
  end?: number;
}

/**
 * Claude Code's raw body dump: a file for each request and response, and an index that pairs them once a call has
 * succeeded. The index can also lack a call that did.
 */
export function claudeDump(): Format {
  const requests = new Map<string, Request>();
  const responses = new Map<string, JsonObject>();
  /** By request file. */
  const rows = new Map<string, JsonObject>();
  let changed = false;

  function settle(): void {
    if (!changed) return;
    changed = false;
    const answered = [...requests].flatMap(([file, request]) => {
      const row = rows.get(file);
      return row ? [{ ...request, row, end: timeOf(row.timestamp) }] : [];
    });
    // A request file is written as the request starts, but a copy of it has the time of the copying.
    const hasFileTimes = answered.every(
      ({ context, end }) => (elapsed(context.modified, end) ?? Infinity) < MAX_CALL_MS,
    );

    for (const [file, request] of requests) {
      const { context, exchange, sent } = request;
      const row = rows.get(file);
      const status = row && 200;
      const time = hasFileTimes
        ? Math.floor(context.modified)
        : (timeOf(row?.timestamp) ?? afterParent(request, answered));
      const failure = !row && answered.some((other) => isRetry(other, request)) ? UNANSWERED : undefined;
      const response = responses.get(beside(file, row?.response_file)) ?? failure;
      if (sent && sent.time === time && sent.status === status && sent.response === response) continue;
      request.sent = { ...exchange, time, status, response };
      context.outbox.add(request.sent);
    }
  }

  return {
    recognises: (record, { file }) =>
      typeof record.request_file === 'string' ||
      (REQUEST_FILE.test(basename(file)) && isFromClaudeCode(record)) ||
      (RESPONSE_FILE.test(file) && record.type === 'message'),
    open: (context) => (record, line) => {
      const file = join(context.file);
      changed = true;
      if (typeof record.request_file === 'string') {
        for (const ending of ['.request.json', '.response.json']) context.include(dirname(file), ending);
        rows.set(beside(file, record.request_file), record);
      } else if (record.messages) {
        requests.set(file, {
          context,
          exchange: exchangeOf(record, line, context),
          messages: asArray(record.messages),
        });
      } else responses.set(file, record);
    },
    settle,
    forget(file) {
      requests.delete(join(file));
      responses.delete(join(file));
      changed = true;
    },
  };
}

function isFromClaudeCode(body: JsonObject): boolean {
  return Array.isArray(body.messages) && at(body, 'metadata', 'user_id') !== undefined;
}

function beside(file: string, name: Json | undefined): string {
  return join(dirname(file), basename(asString(name) ?? ''));
}

function exchangeOf(body: JsonObject, line: number, { file, parser }: FileContext): Exchange {
  const user = bodyOf(at(body, 'metadata', 'user_id'), parser);
  return {
    source: { file, line },
    url: '/v1/messages',
    // The client adds `betas` to the body. On the wire it is a header.
    headers: headersOf({ 'x-claude-code-session-id': user?.session_id, 'anthropic-beta': body.betas }),
    request: without(body, 'betas'),
    id: basename(file, '.request.json'),
  };
}

/** The parser gives equal lists as one object. */
function isRetry(later: Request, { exchange, messages }: Request): boolean {
  const session = (exchange: Exchange): Json | undefined => at(exchange.request, 'metadata', 'user_id');
  const thread = (exchange: Exchange): Json | undefined => at(exchange.request, 'thread', 'previous_message_id');
  return later.messages === messages && [session, thread].every((key) => key(later.exchange) === key(exchange));
}

/** A request with no time of its own is placed just after the reply that it continues. */
function afterParent({ exchange, messages }: Request, answered: Answered[]): number | undefined {
  const previous = at(exchange.request, 'thread', 'previous_message_id');
  const reply = messages.findLastIndex((message) => at(message, 'role') === 'assistant');
  const equal = (other: Answered): number => other.messages.filter((message, i) => message === messages[i]).length;
  const parents = answered.filter((other) =>
    previous ? other.row.message_id === previous : other.messages.length === reply,
  );
  const end = parents.sort((a, b) => equal(b) - equal(a))[0]?.end;
  return end === undefined ? undefined : end + 1;
}
