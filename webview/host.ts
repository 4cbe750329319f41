import { useEffect } from 'preact/hooks';
import type { FromWebview } from '../src/editor/messages';
import type { JsonBytes } from '../src/worker/protocol';

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

const host = acquireVsCodeApi();

export function send(message: FromWebview): void {
  host.postMessage(message);
}

/** Listens to the extension, and tells it that the page is ready. */
export function useHost<Message>(receive: (message: Message) => void): void {
  useEffect(() => {
    window.addEventListener('message', ({ data }: MessageEvent<Message>) => receive(data));
    send({ type: 'ready' });
  }, []);
}

export function parsed<T>(bytes: JsonBytes<T>): T {
  return JSON.parse(new TextDecoder().decode(bytes)) as T;
}

/** A choice that outlasts the page being hidden. */
export const remembered = {
  get: (key: string): unknown => host.getState()?.[key],
  set: (key: string, value: unknown): void => host.setState({ ...host.getState(), [key]: value }),
};
