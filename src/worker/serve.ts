import { parentPort } from 'node:worker_threads';
import type { Request, Response } from './messages';

/** Answers the host's calls with the methods of `api`. */
export function serve(api: object): void {
  const answer = async ({ id, method, args }: Request): Promise<void> => {
    try {
      send({ id, result: await (api as Record<string, (...args: unknown[]) => unknown>)[method]?.(...args) });
    } catch (error) {
      send({ id, error: (error as Error).message });
    }
  };
  parentPort?.on('message', (request: Request) => void answer(request));
}

export function send<Event>(response: Response<Event>): void {
  parentPort?.postMessage(response);
}
