import { basename, dirname, join } from 'node:path';
import type { Exchange } from '../../../core/exchange';
import { asArray, asObject, asString, at, type JsonObject, without } from '../../../core/json';
import { bodyOf, elapsed, headersOf } from '../fields';
import type { FileContext, Format } from '../format';
import { timeOf } from '../time';

const REQUEST_FILE = /^([\da-f-]{36})\.request\.json$/;
/** The longest that a call is believed to take. */
const MAX_CALL_MS = 3_600_000;

interface Request {
  context: FileContext;
  line: number;
  body: JsonObject;
  betas?: JsonObject[string];
  sent?: Exchange;
}

/**
 * Claude Code's raw body dump: a file for each request and response, and an index that pairs them once a call has
 * ended. The index can lack a request.
 */
export function claudeDump(): Format {
  const requests = new Map<string, Request>();
  const responses = new Map<string, JsonObject>();
  /** By request file. */
  const rows = new Map<string, JsonObject>();
  let changed = false;

  return {
    recognises: (record, { file }) =>
      typeof record.request_file === 'string' ||
      (REQUEST_FILE.test(basename(file)) && Array.isArray(record.messages)) ||
      (/^req_\w+\.response\.json$/.test(basename(file)) && record.type === 'message'),

    open: (context) => (record, line) => {
      const file = join(context.file);
      changed = true;
      if (typeof record.request_file === 'string') {
        context.include(dirname(file));
        rows.set(beside(file, record.request_file), record);
      } else if (record.messages) {
        // The client adds `betas` to the body. On the wire it is a header.
        requests.set(file, { context, line, body: without(record, 'betas'), betas: record.betas });
      } else responses.set(file, record);
    },

    settle() {
      if (!changed) return;
      changed = false;
      const indexed = [...requests].flatMap(([file, request]) => {
        const row = rows.get(file);
        return row ? [{ request, row, end: timeOf(row.timestamp) }] : [];
      });
      // A request file is written as the request starts, but a copy of it has the time of the copying.
      const hasFileTimes = indexed.every(
        ({ request, end }) => (elapsed(request.context.modified, end) ?? Infinity) < MAX_CALL_MS,
      );

      for (const [file, request] of requests) {
        const row = rows.get(file);
        const end = timeOf(row?.timestamp);
        const time = hasFileTimes ? Math.floor(request.context.modified) : (end ?? afterParent(request.body, indexed));
        const response = row && responses.get(beside(file, asString(row.response_file) ?? ''));
        const { sent } = request;
        if (sent && sent.time === time && sent.response === response && Boolean(sent.status) === Boolean(row)) continue;
        request.sent = { ...exchangeOf(request), time, status: row && 200, response };
        request.context.outbox.add(request.sent);
      }
    },

    forget(file) {
      requests.delete(join(file));
      responses.delete(join(file));
      changed = true;
    },
  };
}

function beside(file: string, name: string): string {
  return join(dirname(file), basename(name));
}

function exchangeOf({ context, line, body, betas }: Request): Exchange {
  const user = bodyOf(at(body, 'metadata', 'user_id'), context.parser);
  return {
    source: { file: context.file, line },
    url: '/v1/messages',
    headers: headersOf({ 'x-claude-code-session-id': user?.session_id, 'anthropic-beta': betas }),
    request: body,
    id: basename(context.file, '.request.json'),
  };
}

/** A request with no time of its own is placed just after the reply that it continues. */
function afterParent(
  body: JsonObject,
  indexed: { request: Request; row: JsonObject; end?: number }[],
): number | undefined {
  const messages = asArray(body.messages);
  const reply = messages.findLastIndex((message) => asObject(message).role === 'assistant');
  const previous = at(body, 'thread', 'previous_message_id');
  const closeness = ({ request, row }: (typeof indexed)[number]): number => {
    if (previous) return row.message_id === previous ? 1 : 0;
    const history = asArray(request.body.messages);
    return history.length === reply ? 1 + history.filter((message, i) => message === messages[i]).length : 0;
  };
  const parent = indexed.filter(closeness).sort((a, b) => closeness(b) - closeness(a))[0];
  return parent?.end === undefined ? undefined : parent.end + 1;
}
