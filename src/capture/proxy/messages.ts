import type { Environment, Provider } from '../variables';

export interface Route {
  /** The secret path segment that selects this route. */
  token: string;
  provider: Provider;
  upstream: string;
}

export interface Notice {
  /** After `stopped`, the proxy is gone. After the others, it goes on. */
  kind: 'restarted' | 'stopped' | 'not-recorded' | 'network' | 'claude-code';
  message: string;
}

export interface RelayOptions {
  role: 'relay';
  script: string;
  file: string;
  env: Environment;
  /** Zero for any free port. */
  port: number;
  routes: Route[];
}

export interface RecorderOptions {
  role: 'recorder';
  file: string;
}

export type ToRelay = { type: 'routes'; routes: Route[] } | { type: 'stop' };

export type FromRelay =
  | { type: 'listening'; port: number }
  | { type: 'routes'; count: number }
  | { type: 'recorded' }
  | { type: 'notice'; notice: Notice };

export interface Body {
  bytes: Uint8Array<ArrayBuffer>;
  encoding?: string;
}

/** A call as it crossed the wire, credentials and all. */
export interface Call {
  time: number;
  url: string;
  headers: Record<string, string | string[] | undefined>;
  status?: number;
  firstByteMs?: number;
  durationMs?: number;
  request?: Body;
  response?: Body;
  /** Why the request's body is absent. */
  uncaptured?: string;
}

export interface FromRecorder {
  recorded: boolean;
  error?: string;
}
