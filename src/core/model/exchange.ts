import type { Chain } from '../base/chain';
import type { Json, JsonObject } from '../base/json';
import type { ClientRecord } from './client-record';

export interface Source {
  file: string;
  /** Counts from 1. */
  line: number;
}

export interface Skipped extends Source {
  reason: string;
  /** Turns may have been sent that were not read, so nothing can be said of the log as a whole. */
  isHole?: true;
}

/** One start of a program. */
export interface Launch {
  command: string[];
  cwd: string;
  /** Epoch milliseconds. It tells the runs in one capture apart. */
  time: number;
}

export type PromptLayer = 'tools' | 'system' | 'messages';

/** A list of messages that a reader has put together, in a form in which no request copies those before it. */
export interface RebuiltHistory {
  /** Where the request has that list. */
  field: string;
  items: Chain<Json>;
}

/**
 * One request and what is known of its response. Every log format and the proxy produce this.
 *
 * Nothing in it is changed once it is handed over. The analysis remembers tools and messages by object identity, so
 * a reader that hands over the same object for repeated history makes that history free.
 */
export interface Exchange {
  source: Source;
  /** Start of the request, in epoch milliseconds. */
  time?: number;
  /** The log gives the time in whole seconds, so equal times do not show that requests ran together. */
  coarseTime?: boolean;
  /** The log has a time that was not read: its form is unknown, or day and month cannot be told apart. */
  whyNoTime?: 'unreadable' | 'ambiguous';
  url?: string;
  /** Lower-case names, and never a credential. */
  headers?: Record<string, string>;
  request: JsonObject;
  /** In place of the request's own list of messages, which is then empty. */
  history?: RebuiltHistory;
  status?: number;
  firstByteMs?: number;
  durationMs?: number;
  /** The provider's whole response object or any part of it. A stream is assembled into the same shape. */
  response?: JsonObject;
  /** What the log itself says that the whole call cost, input and output, in dollars. */
  costUsd?: number;
  /** The innermost frame of the user's own code that sent the request. The path is absolute. */
  sentFrom?: Source;
  /** All of the user's frames, from `sentFrom` outwards, across awaits, tasks and threads. Each line is given once. */
  stack?: Source[];
  /** The start of the program that sent it. Only a capture knows. */
  launch?: Launch;

  /** Names the exchange within its log. A later exchange with the same id replaces the earlier one. */
  id?: string;
  /** The layers that the log does not hold as they were sent. They are never compared. */
  missing?: PromptLayer[];
  /** What a transcript holds in place of the missing messages. */
  record?: ClientRecord;
  /** The log drops cache markers, so their absence shows nothing. */
  lacksMarkers?: boolean;
  /** The request is a framework's view of it, as a tracer took it down before the client made the body. */
  isTraced?: boolean;
  /** The id of the exchange that this one continues. Only for logs that lack the messages to show it. */
  follows?: string;
  /** What the user typed first, to title a conversation whose messages are missing. */
  opening?: string;
  /** The log says that the history was compacted just before this request. */
  compacted?: boolean;
}

export function wholeRequest({ request, history }: Pick<Exchange, 'request' | 'history'>): JsonObject {
  return history ? { ...request, [history.field]: history.items.slice() } : request;
}
