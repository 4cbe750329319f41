// The entry point of the thread in which a template runs. `Sandbox` is the other end.
import { parentPort } from 'node:worker_threads';
import { jobs, type Answer, type Jobs } from './jobs';
import { LimitError } from './limits';

const methods = jobs() as Record<keyof Jobs, (...args: unknown[]) => unknown>;

function answer(job: keyof Jobs, args: unknown[]): Answer {
  try {
    return { result: methods[job](...args) };
  } catch (error) {
    return { error: (error as Error).message, isLimit: error instanceof LimitError };
  }
}

parentPort?.on('message', ({ job, args }: { job: keyof Jobs; args: unknown[] }) => {
  parentPort?.postMessage(answer(job, args));
});
