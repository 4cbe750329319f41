import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { Duplex, type Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { asObject, type JsonObject } from '../../core/base/json';
import { tryParse } from '../../logs/stream/parse';
import { withoutQuery } from '../endpoints';
import { isCommonPath, isTurn } from '../is-turn';
import { decompress } from '../record/decompress';
import { isLoopback, meantUrl } from './address';
import { anthropic } from './anthropic';
import { converse, invoke } from './bedrock';
import type { Dialect } from './dialect';
import { gemini } from './gemini';
import { interactions } from './interactions';
import { ollamaChat, ollamaGenerate } from './ollama';
import { chat, responses } from './openai';
import type { Replay } from './replay';
import { chooseReply } from './script';

const DIALECTS = [anthropic, responses, chat, gemini, interactions, converse, invoke, ollamaChat, ollamaGenerate];
const STREAMING_PATH = /(?::stream\w+|-stream)$/;

/** A real reply takes time, so a clock in the prompt always moves between two requests. */
const THINKING_MS = 25;

interface State {
  refused: Set<string>;
  replay?: Replay;
  onCall?: (call: AnsweredCall) => void;
}

type Request = http.IncomingMessage | http2.Http2ServerRequest;
type Response = Writable & { writeHead(status: number, headers: http.OutgoingHttpHeaders): unknown };

/** What became of one request for a reply. */
export type AnsweredCall = { outcome: 'replayed' | 'scripted' } | { outcome: 'refused'; reason: string };

export interface OfflineProvider {
  origin: string;
  /** The hosts that were asked for something other than a reply. */
  refused: Set<string>;
  stop(): void;
}

/**
 * A provider on loopback that reports no usage. It gives a replay's answers, and scripted ones where that has none.
 * `onCall` hears of each request for a reply just before the client does.
 */
export async function startOfflineProvider(
  replay?: Replay,
  onCall?: (call: AnsweredCall) => void,
): Promise<OfflineProvider> {
  const refused = new Set<string>();
  const onRequest = (request: Request, response: Response): void => {
    answer(request, response, { refused, replay, onCall }).catch(() => response.destroy());
  };
  const [first, second] = [http.createServer(onRequest), http2.createServer(onRequest)];
  const sockets = new Set<Socket>();
  // AWS's client speaks HTTP/2 without asking, so the first bytes choose the server.
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)).on('error', () => undefined));
    socket.once('data', (start) => {
      socket.pause().unshift(start);
      if (start.toString('latin1', 0, 3) === 'PRI')
        second.emit('connection', Duplex.from({ readable: socket, writable: socket }));
      else first.emit('connection', socket.resume());
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    refused,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

async function answer(request: Request, response: Response, { refused, replay, onCall }: State): Promise<void> {
  const meant = meantUrl(request.url ?? '');
  const path = withoutQuery(meant)
    .replace(/\/$/, '')
    .replace(/%3A(?=\w+$)/, ':');
  const url = URL.parse(meant);
  const bytes = await buffer(request);
  const text = decompress({ bytes: new Uint8Array(bytes), encoding: request.headers['content-encoding'] }).toString();
  const body = asObject(tryParse(text));
  const dialect = isTurn(path, body) ? DIALECTS.find((candidate) => candidate.path.test(path)) : undefined;
  if (dialect) {
    const recorded = replay?.answer(path, body);
    // A log may hold only part of a response, and the script's fills in the rest.
    const whole = { ...scripted(dialect, body, request), ...recorded };
    const isStream = STREAMING_PATH.test(path) || Boolean(body.stream ?? dialect.streamsByDefault);
    await setTimeout(THINKING_MS);
    onCall?.({ outcome: recorded ? 'replayed' : 'scripted' });
    return reply(dialect, whole, isStream, response);
  }
  if (url && isLoopback(url.hostname) && isCommonPath(path)) return passOn(url, bytes, request, response);

  if (url) refused.add(url.host);
  const error = { message: 'cacheblame run --offline answers requests for a model reply, and refuses all others.' };
  response.writeHead(404, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error, ...error }));
}

function scripted(dialect: Dialect, body: JsonObject, request: Request): JsonObject {
  // The AI SDK rejects a reply without these two counts. No prompt has zero tokens, so they read as no usage.
  const usage = request.headers['user-agent']?.includes('ai-sdk') ? { input_tokens: 0, output_tokens: 0 } : undefined;
  const envelope = { id: randomBytes(8).toString('hex'), model: body.model, usage };
  return dialect.write(chooseReply(dialect.read(body)), envelope);
}

function reply(dialect: Dialect, whole: JsonObject, isStream: boolean, response: Response): void {
  const { framing } = dialect;
  response.writeHead(200, { 'content-type': isStream ? framing.contentType : 'application/json' });
  for (const event of isStream ? dialect.events(whole) : []) response.write(framing.frame(event));
  response.end(isStream ? (framing.end ?? '') : JSON.stringify(whole));
}

/** A hook goes by the path alone. This one was for another server on this machine, such as a tool's. */
async function passOn(url: URL, body: Buffer, request: Request, response: Response): Promise<void> {
  const headers = {
    ...Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith(':'))),
    host: url.host,
  };
  const sent = (url.protocol === 'https:' ? https : http).request(url, { method: 'POST', headers, agent: false });
  response.on('close', () => sent.destroy());
  const [answered] = (await once(sent.on('error', () => response.destroy()).end(body), 'response')) as [
    http.IncomingMessage,
  ];
  delete answered.headers.connection;
  delete answered.headers['transfer-encoding'];
  response.writeHead(answered.statusCode ?? 502, answered.headers);
  answered.on('error', () => response.destroy()).pipe(response);
}
