// Input as it reached the program, passwords and all. It lives only in the recorder's memory.
import type { ServerReply } from './replies';

interface Timed {
  time: number;
  clockShift?: number;
}

export interface RawLine extends Timed {
  /** Absent at the end of the input. */
  text?: string;
  key: string;
  choice?: boolean;
  /** The program read it as a password. */
  isSecret?: boolean;
}

export interface RawRequest extends Timed {
  port: number;
  method: string;
  /** The path and the query. */
  target: string;
  headers: Record<string, string>;
  body: string;
  status?: number;
  durationMs?: number;
  reply: ServerReply;
}
