import type { Launch } from '../../core/model/exchange';
import type { Environment } from '../../system/environment';
import type { Head, InputEvent, Stamp, Status } from '../hooks/protocol';
import type { ProxyRoute } from '../proxy/routes';

export interface Notice {
  /** After `stopped`, the capture is over. After the others, it goes on. */
  kind: 'restarted' | 'stopped' | 'not-recorded' | 'unsent' | 'outlived' | 'network' | 'claude-code';
  message: string;
}

export interface ProxyOptions {
  /** Zero for any free port. */
  port: number;
  routes: ProxyRoute[];
}

export interface IntakeOptions {
  role: 'intake';
  script: string;
  file: string;
  launch?: Launch;
  env: Environment;
  channel: string;
  socket: string;
  /** The channel outlives this capture, so a hook can take a call that is in flight to the next one. */
  isLasting: boolean;
  clockFile?: string;
}

export interface RecorderOptions {
  role: 'recorder';
  file: string;
  launch?: Launch;
  /** The folder of our own bundles, which are never the user's code. */
  dist: string;
}

export type ToIntake = ({ type: 'proxy'; id: number } & ProxyOptions) | { type: 'stop' };

export type FromIntake =
  | { type: 'ready' }
  | { type: 'proxy'; id: number; port: number }
  | { type: 'loaded'; runtimes: string[] }
  | { type: 'outcome'; outcome: RecordingResult }
  | { type: 'notice'; notice: Notice };

export interface Body {
  bytes: Uint8Array<ArrayBuffer>;
  encoding?: string;
}

export type Callers = Pick<Head, 'frames' | 'cwd' | 'launch' | 'isTerminal'>;

/** A call as it crossed the wire, credentials and all. */
export interface SeenCall {
  time: number;
  url: string;
  headers: Record<string, string | string[] | undefined>;
  status?: number;
  firstByteMs?: number;
  durationMs?: number;
  request?: Body;
  response?: Body;
  callers?: Callers;
  /** The client gave up with no answer, perhaps before it had sent the whole request. */
  isAbandoned?: boolean;
  /** Why the request's body is absent. */
  uncaptured?: string;
}

/** Something that drove the program, passwords and all. Only a request that it served has more than the event. */
export interface Observation {
  event: InputEvent & Stamp;
  request?: Body;
  response?: Body;
  status?: number;
  replyHeaders?: Status['headers'];
  durationMs?: number;
}

/** `flush` has the recorder write the input that it still holds back. */
export type ToRecorder = SeenCall | Observation | { flush: true };

/** `uncaptured` is listed in the capture in place of its turn. `unwritten` could not be put there at all. */
export type RecordingResult = 'recorded' | 'uncaptured' | 'unwritten' | 'ignored';

export interface FromRecorder {
  /** Only for a call. */
  outcome?: RecordingResult;
  error?: string;
}
