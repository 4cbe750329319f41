import { useLayoutEffect, useState } from 'preact/hooks';
import type { FromMap } from '../src/editor/map-messages';
import type { FromWebview } from '../src/editor/messages';
import type { JsonBytes } from '../src/core/base/json-bytes';

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview | FromMap): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

const host = acquireVsCodeApi();

export function send(message: FromWebview | FromMap): void {
  host.postMessage(message);
}

/** Listens to the extension, and tells it that the page is ready. */
export function useHost<Message>(receive: (message: Message) => void): void {
  useLayoutEffect(() => {
    window.addEventListener('message', ({ data }: MessageEvent<Message>) => receive(data));
    send({ type: 'ready' });
  }, []);
}

export function parsed<T>(bytes: JsonBytes<T>): T {
  return JSON.parse(new TextDecoder().decode(bytes)) as T;
}

/** What the page keeps while it is hidden, and over a reload. A value counts only for the `subject` it was kept for. */
export const remembered = {
  get<T>(name: string, subject: string): T | undefined {
    const kept = host.getState()?.[name] as { subject: string; value: T } | undefined;
    return kept?.subject === subject ? kept.value : undefined;
  },
  set(name: string, subject: string, value: unknown): void {
    host.setState({ ...host.getState(), [name]: { subject, value } });
  },
};

/** State that is remembered, and starts again from `initial` for another subject. */
export function useRemembered<T>(name: string, subject: string, initial: T): [T, (value: T) => void] {
  const [, redraw] = useState({});
  const set = (value: T): void => {
    remembered.set(name, subject, value);
    redraw({});
  };
  return [remembered.get<T>(name, subject) ?? initial, set];
}
