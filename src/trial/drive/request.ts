import { once } from 'node:events';
import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestInput } from '../../capture/input/recording';
import { valuesOf, type ServerReply } from '../../capture/input/replies';
import type { Listener } from './program';
import { DriveFailure, fill, type Sources } from './values';

const RETRY_MS = 20;
const MOST_RETRIES = 1500;

/** Sends a recorded request, and gives the values in its reply. Throws if the reply is worse than the recorded one. */
export async function sendRequest(
  input: RequestInput,
  { host, port }: Listener,
  sources: Sources,
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const { method } = input;
  const path = fill(input.path, sources);
  const body = fill(input.body, sources);
  const headers = Object.fromEntries(Object.entries(input.headers).map(([name, one]) => [name, fill(one, sources)]));
  if (body) headers['content-length'] = String(Buffer.byteLength(body));

  let status: number;
  let reply: ServerReply;
  try {
    const response = await responseTo({ host, port, method, path, headers, signal, agent: false }, body);
    status = response.statusCode ?? 0;
    reply = { headers: headerPairs(response), body: await text(response) };
  } catch (error) {
    if (input.status === undefined) return new Map();
    throw new DriveFailure(`The server did not answer ${describe(input)}: ${(error as Error).message}.`);
  }
  if (isWorse(status, input)) {
    throw new DriveFailure(
      `The server answered ${describe(input)} with ${status}, and the capture has ${input.status}.`,
    );
  }
  return valuesOf(reply);
}

/** A Python server tells its port when it binds, and may listen only a while later. */
async function responseTo(options: RequestOptions, body: string): Promise<IncomingMessage> {
  for (let retries = 0; ; retries++) {
    try {
      const [response] = (await once(request(options).end(body), 'response')) as [IncomingMessage];
      return response;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ECONNREFUSED' || retries === MOST_RETRIES) throw error;
      await sleep(RETRY_MS, undefined, { signal: options.signal });
    }
  }
}

/** A page may load old data that a trial's copy lacks, so a GET that is only refused is no failure. */
function isWorse(status: number, { method, status: recorded = 200 }: RequestInput): boolean {
  if (status >= 500) return recorded < 500;
  return status >= 400 && recorded < 400 && method !== 'GET';
}

/** With no value that was asked for or given out. */
export function describe({ method, path }: RequestInput): string {
  const parts = path.map((part) => {
    if (typeof part === 'string') return part;
    return 'reply' in part ? `{${part.field}}` : `{${part.variable}}`;
  });
  return `${method} ${parts.join('')}`;
}

function headerPairs(response: IncomingMessage): ServerReply['headers'] {
  const pairs: ServerReply['headers'] = [];
  for (const [name, values = []] of Object.entries(response.headersDistinct)) {
    for (const value of values) pairs.push([name, value]);
  }
  return pairs;
}
