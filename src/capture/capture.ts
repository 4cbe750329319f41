import { createHmac, randomBytes } from 'node:crypto';
import type { Launch } from '../core/model/exchange';
import { prepareCapture } from '../logs/store/files';
import { RecorderMarks } from '../logs/store/marks';
import type { Environment } from '../system/environment';
import { createChannel } from './hooks/channel';
import type { Notice } from './record/messages';
import { IntakeThread, type Listeners, type Tally } from './record/supervisor';
import { loopbackExemption, upstreamVariable, VARIABLES, type Upstreams } from './variables';

export type { Notice, Tally };

const ROUTE_TOKEN_CHARS = 24;

/** The same address gives the same base URLs, so settings that were pasted into a config file stay valid. */
export interface ProxyAddress {
  port: number;
  secret: string;
}

export interface CaptureOptions extends Listeners {
  /** The path of the bundle of record/thread.ts. */
  script: string;
  file: string;
  /** Names the network's proxy and extra certificates. */
  env: Environment;
  /** How the program is started, where the caller starts it. Otherwise each process tells its own. */
  launch?: Launch;
  /** A private folder that outlives this capture, so that its programs also reach the next one. */
  channel?: string;
  /** An earlier proxy's address. If its port is taken, another is chosen. */
  address?: ProxyAddress;
  /** In a trial, the file of the clock that stamps the proxy's calls. */
  clockFile?: string;
}

export interface Capture {
  /** The folder by which the hooks find this capture. */
  channel: string;
  /** Its port is settled by the first call of `proxy`. */
  address: ProxyAddress;
  /** Whether the file already held a capture, which is now being added to. */
  appending: boolean;
  /** Starts the proxy, adds these upstreams to it, and gives the variables that lead a program there. */
  proxy(upstreams: Upstreams): Promise<Record<string, string>>;
  /** Writes everything out. It cuts the proxy's calls in flight, and no others. */
  stop(): Promise<Tally>;
  /** As `stop`, but the hooks keep their copies for the next capture on this channel. */
  suspend(): Promise<Tally>;
}

/** Starts the recorder on threads of its own. Rejects if the file cannot be written or is not a capture. */
export async function startCapture(options: CaptureOptions): Promise<Capture> {
  const { script, file, env, launch, clockFile } = options;
  const appending = await prepareCapture(file);
  const marks = new RecorderMarks(file);
  const channel = await createChannel(options.channel);
  const { folder, socket } = channel;
  const isLasting = options.channel !== undefined;
  const intake = new IntakeThread(
    { script, file, launch, env: { ...env }, channel: folder, socket, isLasting, clockFile },
    { ...options, onOutcome: () => marks.start() },
  );
  const address = { port: 0, secret: randomBytes(16).toString('hex'), ...options.address };

  async function proxy(upstreams: Upstreams): Promise<Record<string, string>> {
    address.port = await intake.serve(address.port, []);
    const prefix = `http://127.0.0.1:${address.port}/cacheblame/`;
    const variables = loopbackExemption(env);
    const routes = VARIABLES.flatMap(({ name, provider }) => {
      const upstream = upstreams[name];
      // A URL of our own was pasted into the project's settings. Going through it twice would record each turn twice.
      if (!upstream || upstream.startsWith(prefix)) return [];
      // Other users of the machine can reach the port, but cannot guess the path.
      const token = createHmac('sha256', address.secret)
        .update(`${provider} ${new URL(upstream).href}`)
        .digest('hex')
        .slice(0, ROUTE_TOKEN_CHARS);
      variables[name] = prefix + token + (provider === 'openai' ? '/v1' : '');
      variables[upstreamVariable(name)] = upstream;
      return { token, provider, upstream };
    });
    await intake.serve(address.port, routes);
    return variables;
  }

  const suspend = (): Promise<Tally> =>
    intake
      .stop()
      .finally(() => marks.stop())
      .finally(() => channel.dispose());
  try {
    await intake.start();
    marks.start();
    await channel.open();
  } catch (error) {
    await suspend();
    throw error;
  }
  return { channel: folder, address, appending, proxy, suspend, stop: () => channel.close().then(suspend) };
}
