import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { Duplex, type Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { modelOf } from '../../core/apis/endpoint';
import { asObject, at, type JsonObject } from '../../core/base/json';
import type { Exchange } from '../../core/model/exchange';
import { rulesFor } from '../../core/providers';
import { tryParse } from '../../logs/stream/parse';
import { withoutQuery } from '../endpoints';
import { isCommonPath, isTurn } from '../is-turn';
import { decompress } from '../record/decompress';
import { isLoopback, meantUrl } from './address';
import { anthropic } from './anthropic';
import { converse, invoke } from './bedrock';
import { dashscope } from './dashscope';
import type { Dialect } from './dialect';
import { codeAssist, gemini } from './gemini';
import { interactions } from './interactions';
import { ollamaChat, ollamaGenerate } from './ollama';
import { chat, compact, responses } from './openai';
import { Validator } from './refusals/validator';
import type { Answers } from './replay';
import { chooseReply } from './script';

/** The first whose path matches speaks. */
const DIALECTS = [
  anthropic,
  responses,
  compact,
  chat,
  codeAssist,
  gemini,
  interactions,
  converse,
  invoke,
  ollamaChat,
  ollamaGenerate,
  dashscope,
];
const STREAMING_PATH = /(?::stream\w+|-stream)$/;

/** A real reply takes time, so a clock in the prompt always moves between two requests. */
const THINKING_MS = 25;

interface State {
  refused: Set<string>;
  validator: Validator;
  replay?: Answers;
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
  replay?: Answers,
  onCall?: (call: AnsweredCall) => void,
): Promise<OfflineProvider> {
  const refused = new Set<string>();
  const validator = new Validator(replay?.accepted());
  const onRequest = (request: Request, response: Response): void => {
    answer(request, response, { refused, validator, replay, onCall }).catch(() => response.destroy());
  };
  const first = http.createServer(onRequest);
  const second = http2.createServer(onRequest);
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

async function answer(request: Request, response: Response, state: State): Promise<void> {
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
    const headers = { 'anthropic-beta': String(request.headers['anthropic-beta'] ?? '') };
    const exchange = { source: { file: '', line: 0 }, url: path, headers, request: body };
    return answerTurn(dialect, exchange, request, response, state);
  }
  if (url && isLoopback(url.hostname) && isCommonPath(path)) return passOn(url, bytes, request, response);

  if (url) state.refused.add(url.host);
  const error = { message: 'cacheblame run --offline answers requests for a model reply, and refuses all others.' };
  response.writeHead(404, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error, ...error }));
}

async function answerTurn(
  dialect: Dialect,
  exchange: Exchange,
  request: Request,
  response: Response,
  { validator, replay, onCall }: State,
): Promise<void> {
  const { url = '', request: body } = exchange;
  const refusal = validator.refusalOf(exchange);
  if (refusal) {
    replay?.noteRefusal(refusal.message);
    onCall?.({ outcome: 'refused', reason: refusal.message });
    response.writeHead(400, { 'content-type': 'application/json', ...dialect.errorHeaders });
    response.end(JSON.stringify(dialect.error(refusal.message)));
    return;
  }
  const recorded = replay?.answer(url, body);
  // A log may hold only part of a response, and the script's fills in the rest.
  const whole = { ...scripted(dialect, exchange, request), ...recorded };
  validator.noteReply(exchange, whole);
  const asksForStream = STREAMING_PATH.test(url) || request.headers['x-dashscope-sse'] === 'enable';
  await setTimeout(THINKING_MS);
  onCall?.({ outcome: recorded ? 'replayed' : 'scripted' });
  reply(dialect, whole, asksForStream || Boolean(body.stream ?? dialect.streamsByDefault), response);
}

function scripted(dialect: Dialect, exchange: Exchange, request: Request): JsonObject {
  const { request: body } = exchange;
  // The AI SDK rejects a reply without these two counts. No prompt has zero tokens, so they read as no usage.
  const usage = request.headers['user-agent']?.includes('ai-sdk') ? { input_tokens: 0, output_tokens: 0 } : undefined;
  const { bindsThinking, thinksByDefault } = rulesFor({ model: modelOf(exchange) });
  const thinking = at(body, 'thinking', 'type') ?? (thinksByDefault ? 'adaptive' : 'disabled');
  const thinks = bindsThinking && thinking !== 'disabled';
  const envelope = { id: randomBytes(8).toString('hex'), model: body.model, usage, thinks };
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
