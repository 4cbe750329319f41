import { readFileSync } from 'node:fs';
import type { MessagePort } from 'node:worker_threads';
import { loadedRuntimes, runningProcesses, takeLostCopies } from '../hooks/channel';
import { Senders } from '../hooks/senders';
import { startHookServer } from '../hooks/server';
import { decodeClock, readClock } from '../hooks/trial-protocol';
import type { Proxy } from '../proxy/server';
import type { FromIntake, IntakeOptions, Notice, ToIntake } from './messages';
import { RecorderQueue } from './queue';

const LOOK_MS = 500;

/** Takes calls from the hooks and, once it is asked for, from the proxy. It runs until the host asks it to stop. */
export async function runIntake(options: IntakeOptions, host: MessagePort): Promise<void> {
  const report = (message: FromIntake): void => host.postMessage(message);
  const notify = (notice: Notice): void => report({ type: 'notice', notice });
  const queue = new RecorderQueue(options, report);
  const senders = new Senders();
  const { clockFile } = options;
  const now = clockFile ? () => readClock(decodeClock(readFileSync(clockFile)), Date.now()) : () => Date.now();
  const sinks = { queue, senders, notify, now };
  const hooks = await startHookServer(options.socket, sinks);
  let proxy: Promise<Proxy> | undefined;

  let announced = '';
  function lookAtChannel(): void {
    for (const time of takeLostCopies(options.channel)) {
      queue.add({ time, url: '', headers: {}, uncaptured: 'its copy did not reach the recorder' });
    }
    const runtimes = loadedRuntimes(options.channel);
    if (runtimes.join() !== announced) report({ type: 'loaded', runtimes });
    announced = runtimes.join();
  }

  async function stop(): Promise<void> {
    await Promise.all([hooks.stop(!options.isLasting), (await proxy)?.stop()]);
    await senders.settle();
    lookAtChannel();
    await queue.drain();
    for (const pid of runningProcesses(options.channel)) {
      const message = `Process ${pid} outlives the command, and its later model requests are not recorded. Make the command wait for it.`;
      notify({ kind: 'outlived', message });
    }
    // In a thread, this ends only the thread and its recorder.
    process.exit();
  }

  async function serve({ id, port, routes }: Extract<ToIntake, { type: 'proxy' }>): Promise<void> {
    proxy ??= import('../proxy/server').then(({ startProxy }) => startProxy(port, options.env, sinks));
    const running = await proxy;
    running.routes = routes;
    senders.proxyPort = running.port;
    report({ type: 'proxy', id, port: running.port });
  }

  setInterval(lookAtChannel, LOOK_MS);
  host.on('message', (message: ToIntake) => void (message.type === 'stop' ? stop() : serve(message)));
  report({ type: 'ready' });
}
