// What a hook and the recorder agree on. The Python hook has the same in channel.py and packets.py.
import type { Launch } from '../../core/model/exchange';

/** Names the channel: a private folder that says where the recorder listens. It never holds a request. */
export const CHANNEL_VARIABLE = 'CACHEBLAME_CHANNEL';
/** Under `--offline`: the scripted provider's port, a comma, and the proxy's port. */
export const OFFLINE_VARIABLE = 'CACHEBLAME_OFFLINE';

/** A file of the channel with the recorder's socket. It is there while the capture is on, also during a reload. */
export const ADDRESS_FILE = 'recorder';
/** A hook leaves an empty file with this prefix and its runtime, such as `loaded-Node 22.1.0`, when it starts. */
export const LOADED = 'loaded-';
/** Under `run`, a process keeps an empty file with this prefix and its id until it exits. */
export const RUNNING = 'running-';
/** A hook leaves an empty file with this prefix for each copy that it could not deliver. */
export const LOST = 'lost-';

/**
 * One connection carries one call or one input, as packets: a type byte, the milliseconds since the call began and the payload's
 * length (32 bits each, big-endian), then the payload. A call starts with a `Head`, and an input with an `InputEvent`.
 * `callers` has more frames for the head, further out.
 */
export const PACKET = { head: 1, sent: 2, status: 3, received: 4, end: 5, input: 6, callers: 7 } as const;
export const PACKET_HEAD_BYTES = 9;

export interface Frame {
  file: string;
  /** Counts from 1. */
  line: number;
  /** Counts from 0. Only for a position that a source map on disk may still apply to. */
  column?: number;
}

export interface Head {
  time: number;
  url: string;
  headers: Record<string, string>;
  /** The callers outside libraries, innermost first. */
  frames: Frame[];
  cwd: string;
  /** The start of this process. */
  launch?: Launch;
  /** Whether its standard input is a terminal. */
  isTerminal?: boolean;
}

export interface Status {
  status: number;
  /** The codings of the bytes that follow, in the order that they were applied. */
  encoding?: string;
  /** Only of a reply that the program gave. */
  headers?: [name: string, value: string][];
}

/** A hook reports no more than this of a process's standard input, of a request that it serves, and of its reply. */
export const MOST_STDIN_CHARACTERS = 1024 * 1024;
export const MOST_REQUEST_BYTES = 1024 * 1024;
export const MOST_REPLY_BYTES = 256 * 1024;

export type StdinEvent = { isTerminal: boolean } & (
  | { type: 'keys'; text: string }
  /** What a prompt returned, after its own editing. */
  | { type: 'line'; text: string; choice?: boolean; isSecret?: boolean }
  | { type: 'end' }
);

/** Its body and its reply follow, as those of a call do. */
export interface RequestEvent {
  type: 'request';
  port: number;
  method: string;
  /** The path and the query. */
  target: string;
  headers: Record<string, string>;
}

export type InputEvent =
  | StdinEvent
  | RequestEvent
  | { type: 'overflow' }
  | { type: 'variables'; env: Record<string, string | undefined> }
  | { type: 'connect'; port: number };

export interface Stamp {
  time: number;
  /** Orders the events of one process within a millisecond. */
  sequence: number;
  /** How far the program's own clock is ahead of `time`, if something has shifted it. */
  clockShift?: number;
  launch?: Launch;
}

export function isLibraryFile(file: string): boolean {
  return /[\\/](?:node_modules|\.yarn|\.bun)[\\/]/.test(file);
}
