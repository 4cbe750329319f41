// Says what a file is that cannot be read as a log, and how to get one that can.
import type { Skipped } from '../core/model/exchange';

const RECORD_IT = 'record the program with `cacheblame run -- COMMAND`';
/** In a folder, a file with another name is no log, whatever it quotes. */
const LOG_NAME = /\.(jsonl|ndjson|json|har|log|txt|out|csv)(\.[\w-]+){0,2}$|\.parquet$/i;

/** Patterns for the start of a file, read as Latin-1. The first that matches counts. */
const KINDS: [RegExp, string][] = [
  [/^PAR1/, 'a Parquet file; export as JSON or JSON Lines'],
  [/^SQLite format 3/, 'an SQLite database with no such session of OpenCode; export its requests as JSON Lines'],
  [/^(PK.{2}.\0|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf)|^[^]{257}ustar/, 'an archive other than gzip or zstd; unpack it first'],
  [/^\0?[{[]\0[\s"{]\0/, 'UTF-16 with no byte order mark; save it as UTF-8'],
  [
    /Request options: \{'|\[log_\w+\] sending request|(OpenAI|Anthropic):DEBUG:request/,
    `an SDK's debug output, in which requests are not JSON; ${RECORD_IT}`,
  ],
  [
    /\{'role': '\w+'|'(messages|contents)': \[|\b(Human|System)Message\(content=/,
    "Python's repr of requests, which is not JSON; log json.dumps(request) instead",
  ],
  [
    /\brole: '\w+'|\bmessages: \[ \[Object\]/,
    "console.log's view of requests, which is not JSON; log JSON.stringify(request) instead",
  ],
  [/^[^\n{]*,[^]*""role"": ?""/, 'a CSV export; export as JSON or JSON Lines'],
  [/^\s*\{\s*"resourceLogs"[^]*gen_ai/, 'OpenTelemetry log records; export the spans, with message content on them'],
  [/="\{.*\\"role\\": ?\\"/, 'logfmt with requests as quoted text; have the logger write JSON'],
];

const HOLDS_MESSAGES = /^\s*[{[][^]*"role\\*": ?\\*"user/;
const UNKNOWN_JSON = `JSON that holds messages in a layout that is not known; log one {"request": BODY} a line, or ${RECORD_IT}`;

interface Seen {
  head: string;
  firstUnread?: string;
}

export const OTHER_LAYOUT = `If it is in a known format, name that with --format. Otherwise log one {"request": BODY, "response": BODY} a line, or ${RECORD_IT}.`;

/** What a file with no readable request is, where its start or its records show that it was meant as a log. */
export function refusalOf(file: string, { head, firstUnread }: Seen, isNamed: boolean): string | undefined {
  if (!isNamed && !hasLogName(file)) return undefined;
  const kind = KINDS.find(([pattern]) => pattern.test(head))?.[1];
  if (kind) return `this is ${kind}`;
  return firstUnread ?? (HOLDS_MESSAGES.test(head) ? `this is ${UNKNOWN_JSON}` : undefined);
}

export function hasLogName(file: string): boolean {
  // Claude Code keeps long outputs of tools beside its transcripts.
  return LOG_NAME.test(file) && !/[\\/]tool-results[\\/]/.test(file);
}

/** For logs that gave no turn. Where they held some, that is no empty result. */
export function refuseHoles(skipped: Skipped[]): void {
  const hole = skipped.find(({ isHole }) => isHole);
  if (hole) throw new Error(`No turn could be read (${hole.file}:${hole.line}: ${hole.reason}).`);
}
