import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { excerpt } from '../core/base/format';
import type { ChatTemplate } from './file';
import type { Answer, Jobs } from './jobs';
import { LimitError, LIMITS } from './limits';
import type { TemplateCheck } from './results';

const LONGEST_ERROR = 200;
const WATCH_MS = 250;
const MAY_LACK = 'If an engine runs it, it uses a feature that Cacheblame’s Jinja lacks.';

/** The template raised an error, or did something that Jinja does not allow. */
export class RenderError extends Error {
  get doubt(): string {
    return `The template could not render a request: “${this.message}”.`;
  }
}

/** Runs one template in a thread of its own, one job at a time, and ends the thread at a limit. */
export class Sandbox {
  private readonly worker = new Worker(new URL('template-thread.js', import.meta.url), {
    env: process.env.TZ === undefined ? {} : { TZ: process.env.TZ },
    resourceLimits: { maxOldGenerationSizeMb: LIMITS.heapMegabytes },
  });
  private queue: Promise<unknown> = Promise.resolve();
  private readonly closed = new AbortController();

  private constructor(readonly template: ChatTemplate) {}

  static async open(template: ChatTemplate): Promise<Sandbox> {
    const sandbox = new Sandbox(template);
    try {
      await sandbox.call('load', template);
      return sandbox;
    } catch (error) {
      sandbox.close();
      if (!(error instanceof RenderError)) throw error;
      throw new Error(`Cannot read ${template.file} as a Jinja template: ${error.message}. ${MAY_LACK}`, {
        cause: error,
      });
    }
  }

  call<Job extends keyof Jobs>(job: Job, ...args: Parameters<Jobs[Job]>): Promise<ReturnType<Jobs[Job]>> {
    const result = this.queue.then(() => this.run(job, args));
    this.queue = result.catch(() => undefined);
    return result as Promise<ReturnType<Jobs[Job]>>;
  }

  close(reason = new Error('The template is no longer in use.')): void {
    this.closed.abort(reason);
    void this.worker.terminate();
  }

  private async run(job: keyof Jobs, args: unknown[]): Promise<unknown> {
    const { signal } = this.closed;
    signal.throwIfAborted();
    const timer = this.watchTime();
    let answer: Answer;
    try {
      this.worker.postMessage({ job, args });
      [answer] = (await once(this.worker, 'message', { signal })) as [Answer];
    } catch (error) {
      const isOutOfMemory = (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY';
      if (isOutOfMemory) this.stop(`it used more than ${LIMITS.heapMegabytes} MB of memory`);
      else this.close(error as Error);
      throw signal.reason;
    } finally {
      clearInterval(timer);
    }
    if ('result' in answer) return answer.result;
    if (!answer.isLimit) throw new RenderError(excerpt(answer.error, LONGEST_ERROR).replace(/\.$/, ''));
    this.stop(answer.error);
    throw signal.reason;
  }

  /** By the processor's time, since a machine that runs a model is often too busy for the clock to say much. */
  private watchTime(): NodeJS.Timeout {
    const start = process.cpuUsage();
    return setInterval(() => {
      const { user, system } = process.cpuUsage(start);
      if ((user + system) / 1e6 > LIMITS.seconds) this.stop(`it ran for more than ${LIMITS.seconds} seconds`);
    }, WATCH_MS);
  }

  private stop(why: string): void {
    this.close(new LimitError(`The template in ${this.template.file} was stopped: ${why}.`));
  }
}

/** Probes each template of a file, and ends its thread. */
export async function checkTemplates(templates: ChatTemplate[]): Promise<TemplateCheck[]> {
  const checks: TemplateCheck[] = [];
  for (const template of templates) {
    const sandbox = await Sandbox.open(template);
    try {
      checks.push(await sandbox.call('check'));
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      throw new Error(`Cannot check the template in ${template.file}: ${error.message}. ${MAY_LACK}`, { cause: error });
    } finally {
      sandbox.close();
    }
  }
  return checks;
}
