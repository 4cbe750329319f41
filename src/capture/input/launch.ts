import { inputIdPrefix, surroundingsIdPrefix, type StoredExchange } from '../../logs/store/format';
import type { Environment } from '../../system/environment';
import type { Stamp, StdinEvent } from '../hooks/protocol';
import { isLoopback } from '../offline/address';
import { decompress } from '../record/decompress';
import type { Body, SeenCall, Observation } from '../record/messages';
import { linesOf } from './keys';
import type { RawRequest } from './observations';
import { Prompts } from './prompts';
import type { Input, Surroundings } from './recording';
import { admitRequests } from './requests';
import { RouteWords } from './routes';
import { admitLines } from './typed';
import { Withheld } from './withheld';

const MOST_INPUTS = 1000;
const MOST_CHARACTERS = 16 * 1024 * 1024;
/** What a browser loads for a page, and not to ask something of the agent. */
const ASSET = /\.(?:m?[jt]sx?|css|map|ico|png|jpe?g|gif|svg|webp|woff2?|ttf)$|^\/(?:_next|@|node_modules)/;

export interface InputLine {
  id: string;
  /** A line with nothing but its id takes back the earlier line with that id. */
  input?: Input;
  surroundings?: Surroundings;
}

/** What drives one launch. It holds the raw input in memory, and gives out only what the allowlist admits. */
export class LaunchInput {
  private readonly stdin: (StdinEvent & Stamp)[] = [];
  private readonly requests: RawRequest[] = [];
  private readonly prompts = new Prompts();
  private readonly callTimes: number[] = [];
  /** The processes that have called a model, by the times at which they started. */
  private readonly senderStarts = new Set<number | undefined>();
  private readonly routeWords: RouteWords;
  private env: Environment = {};
  private readonly connectedPorts = new Set<number>();
  /** The launch's own servers and its model provider, which are no services that a trial would use. */
  private readonly otherPorts = new Set<number>();
  /** The GET requests since anything else happened. */
  private readonly polled = new Set<string>();
  private isTerminal = false;
  private isCut = false;
  private characters = 0;
  private readonly surroundingsId: string;
  private written = new Map<string, string>();

  constructor(
    private readonly launchTime: number,
    folder: string,
  ) {
    // The recorder of a reloaded editor adds its own line, since it does not know what the earlier one saw.
    this.surroundingsId = `${surroundingsIdPrefix(launchTime)}${Date.now()}`;
    this.routeWords = new RouteWords(folder);
  }

  addCall({ time = 0, url = '', request }: StoredExchange, sender: SeenCall['callers']): void {
    this.senderStarts.add(sender?.launch?.time);
    this.callTimes.push(time);
    this.polled.clear();
    if (this.stdin.length === 0) this.isTerminal ||= sender?.isTerminal ?? false;
    const provider = URL.parse(url);
    if (provider && isLoopback(provider.hostname)) this.otherPorts.add(Number(provider.port));
    if (!this.isCut) this.prompts.add(time, request);
  }

  observe(observation: Observation): void {
    const { event } = observation;
    if (event.type === 'connect') this.connectedPorts.add(event.port);
    else if (event.type === 'variables') this.env = { ...this.env, ...event.env };
    else if (event.type === 'overflow') this.isCut = true;
    else if (event.type === 'request') this.addRequest(event, observation);
    else if (this.hasRoomFor(event.type === 'end' ? 0 : event.text.length)) {
      this.isTerminal = event.isTerminal;
      this.stdin.push(event);
    }
  }

  /** The lines that differ from those given before. A launch that calls no model leaves nothing in a capture. */
  takeChanges(): InputLine[] {
    if (this.callTimes.length === 0) return [];
    const lines = this.lines();
    const before = this.written;
    this.written = new Map(lines.map((line) => [line.id, JSON.stringify(line)]));
    const gone = [...before.keys()].filter((id) => !this.written.has(id)).map((id) => ({ id }));
    return [...gone, ...lines.filter(({ id }) => before.get(id) !== this.written.get(id))];
  }

  private lines(): InputLine[] {
    const inputs = this.inputs();
    const ports = [...this.connectedPorts].filter((port) => !this.otherPorts.has(port));
    const services = ports.sort((a, b) => a - b).map((port) => `localhost:${port}`);
    const { isTerminal, isCut } = this;
    const lines: InputLine[] = inputs.map((input) => ({ id: input.id, input }));
    if (isTerminal || isCut || services.length > 0) {
      lines.push({ id: this.surroundingsId, surroundings: { isTerminal, services, isCut } });
    }
    return lines;
  }

  private inputs(): Input[] {
    const { prompts, env } = this;
    const idPrefix = inputIdPrefix(this.launchTime);
    const withheld = new Withheld();
    const events = this.stdin
      .filter((event) => this.isUsersInput(event))
      .sort((a, b) => a.time - b.time || a.sequence - b.sequence);
    // An input that was empty needs no line, and the end of one may have been read by a tool.
    const isEmpty = !this.isTerminal && events.every(({ type }) => type === 'end');
    const typed = isEmpty ? [] : linesOf(events, this.isTerminal, this.callTimes);
    // A command that is its own client, as a test is, sends those requests again by itself.
    const requests = this.requests.filter(({ port }) => !this.connectedPorts.has(port)).sort((a, b) => a.time - b.time);
    const isRouteWord = (segment: string): boolean => this.routeWords.has(segment);
    if (typed.length > MOST_INPUTS) this.isCut = true;
    if (typed.length + requests.length === 0) return [];
    prompts.read();
    try {
      return [
        ...admitLines(typed.slice(0, MOST_INPUTS), idPrefix, prompts, withheld),
        ...admitRequests(requests, { idPrefix, prompts, withheld, env, isRouteWord }),
      ];
    } catch {
      // Such as a body that is nested too deeply.
      this.isCut = true;
      return [];
    }
  }

  /** Windows cannot tell the command's pipe from one that the agent gave to a tool, such as an MCP server. */
  private isUsersInput({ isTerminal, launch }: StdinEvent & Stamp): boolean {
    return process.platform !== 'win32' || isTerminal || this.senderStarts.has(launch?.time);
  }

  private addRequest(event: Extract<Observation['event'], { type: 'request' }>, observation: Observation): void {
    const { time, clockShift, port, method, target, headers } = event;
    const { status, replyHeaders = [] } = observation;
    // A stream of notifications ends only when its client leaves.
    const isEndless = method === 'GET' && replyHeaders.some(([, value]) => value.startsWith('text/event-stream'));
    const durationMs = isEndless ? undefined : observation.durationMs;
    this.otherPorts.add(port);
    if (this.connectedPorts.has(port) || !/^(?:GET|POST|PUT|PATCH|DELETE)$/.test(method)) return;
    if (method !== 'GET') this.polled.clear();
    else if (this.polled.has(target) || ASSET.test(target.split('?')[0] ?? '') || status === 404) return;
    else this.polled.add(target);

    const body = textOf(observation.request);
    const reply = { headers: replyHeaders, body: textOf(observation.response) ?? '' };
    if (body === undefined || this.requests.length >= MOST_INPUTS) this.isCut = true;
    if (body === undefined || !this.hasRoomFor(body.length + reply.body.length)) return;
    this.requests.push({ time, clockShift, port, method, target, headers, body, status, durationMs, reply });
  }

  private hasRoomFor(characters: number): boolean {
    this.characters += characters;
    if (this.characters > MOST_CHARACTERS) this.isCut = true;
    return !this.isCut;
  }
}

function textOf(body: Body | undefined): string | undefined {
  try {
    return body && decompress(body).toString();
  } catch {
    return undefined;
  }
}
