import type { JsonObject } from '../../core/base/json';
import type { RecordedMessages } from '../../core/model/client-record';
import type { Exchange } from '../../core/model/exchange';
import type { JsonLayout } from '../json/layouts';
import type { SharingParser } from '../json/sharing';
import type { Dates } from '../times/dates';
import type { Outbox } from './outbox';
import { callDataIn, Unread } from './unread';

/** What a decoder is given for the file that it reads. */
export interface FileContext {
  file: string;
  /** Epoch milliseconds, as of when the file was first seen. */
  modified: number;
  parser: SharingParser;
  dates: Dates;
  outbox: Outbox;
  /** The empty list from which a transcript's messages grow. Undefined where nobody will look at them. */
  emptyRecord: RecordedMessages | undefined;
  /** Has more files read that belong with this one, if or when they exist: those in a folder whose names end so. */
  include: (folder: string, ending: string) => void;
  /** Has the rest of the file parsed in that layout, which is quicker. A decoder takes records in any. */
  expect: (layout: JsonLayout) => void;
  /** Has a function called when the file has been read to its end, unless it is being followed. */
  atEnd: (finish: () => void) => void;
  /** The user named the format, so a record is read in it even where it looks like another. */
  isChosen: boolean;
}

/**
 * Takes the records of one file in order, each with the logger's words before it. Throws to have a record skipped, with
 * the message as the reason.
 */
export type Decoder = (record: JsonObject, line: number, prefix?: string) => void;

/** The first record that a format recognises decides how its whole file is read. */
export interface Format {
  recognises(record: JsonObject, context: FileContext): boolean;
  open(context: FileContext): Decoder;
  /** Many of its records are of other kinds, so those before the first known one are no fault. */
  hasOtherRecords?: boolean;
  /** Any token counts in a record are a call's, so a file with counts and no billed turn was misread. */
  holdsWholeCalls?: boolean;
  /** For a format that joins files: every file has been read to its present end. */
  settle?(): void;
  forget?(file: string): void;
}

/** A record of another kind. Unlike one that cannot be read, it leaves no turn out. */
export class NoRequest extends Error {
  constructor(reason = 'holds no model request') {
    super(reason);
  }
}

/** A record whose messages or counts are known to be those of no call, such as a stored chat or a session's sums. */
export class NoCall extends NoRequest {}

/** A record that no format took is more than one of another kind, if it holds requests or counts. */
export function unreadIn(record: JsonObject, error: Error): Error {
  const data = error instanceof NoRequest && !(error instanceof NoCall) ? callDataIn(record) : undefined;
  return data ? new Unread(data) : error;
}

/** A decoder for logs in which each record is a whole call. Nothing is returned for other traffic. */
export function eachRecord(
  decode: (record: JsonObject, context: FileContext) => Omit<Exchange, 'source'> | undefined,
): Format['open'] {
  return (context) => (record, line) => {
    const call = decode(record, context);
    if (call) context.outbox.add({ source: { file: context.file, line }, ...call });
  };
}
