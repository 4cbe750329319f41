// Joins the records that a logger writes for one call: its request, then any errors, stream events or response.
import { isDeepStrictEqual } from 'node:util';
import { asString, asText, isObject, type JsonObject } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { type FileContext, NoCall } from '../../decoding/format';
import { Unread } from '../../decoding/unread';
import { named } from '../../decoding/usage';
import { assembleEvents } from '../../stream/assemble';
import { ALIASES, CALL_IDS } from './aliases';
import { isBilled } from './counts';
import { isOfOtherService, kindOf, startsCall } from './kinds';
import { failureIn, responseIn, statusIn } from './outcome';

interface OpenCall {
  exchange: Exchange;
  events: JsonObject[];
  /** It has an error or part of a stream, and more may follow. */
  isAnswered: boolean;
}

const EVENT = /^(message_(start|delta|stop)|content_block_\w+|ping|response\.\w.*|chat\.completion\.chunk)$/;
/** The events that bring usage or end a stream. */
const MILESTONE = /^(message_\w+|response\.(completed|failed|incomplete))$/;

export class OpenCalls {
  /** By the logger's id for the call. A second one under an id only shows that the first is ambiguous. */
  private readonly waiting = new Map<string, OpenCall[]>();
  private opened = 0;

  constructor(private readonly context: FileContext) {}

  /** Takes a record that holds a request. */
  add(exchange: Exchange, record: JsonObject, kind: string): void {
    if (exchange.response && this.waiting.size === 0) return this.context.outbox.add(exchange);
    const id = callIdOf(record);
    const open = this.waiting.get(id) ?? [];
    const asked = exchange.response && open.find((call) => isDeepStrictEqual(call.exchange.request, exchange.request));
    if (asked) {
      // The logger wrote the body at the start of the call, and again at its end.
      this.waiting.set(
        id,
        open.filter((call) => call !== asked),
      );
      return this.context.outbox.add({ ...asked.exchange, response: exchange.response, status: exchange.status });
    }
    if (!exchange.response && (startsCall(kind) || record.custom_id)) {
      // Many records can share a line.
      this.opened++;
      exchange.id ??= `${exchange.source.file}#${this.opened}`;
      const rivals = open.filter(({ isAnswered }) => !isAnswered).slice(-1);
      this.waiting.set(id, [...rivals, { exchange, events: [], isAnswered: false }]);
    }
    this.context.outbox.add(exchange);
  }

  /** Takes any other record. False if it says nothing of a call. */
  answer(record: JsonObject): boolean {
    const kind = kindOf([record]);
    if (isOfOtherService(kind, record)) throw new NoCall();
    const id = this.waiting.has(callIdOf(record)) ? callIdOf(record) : '';
    const [call, rival] = this.waiting.get(id) ?? [];
    const members = Object.values(record).filter(isObject);
    const event = [record, ...members].findLast((one) => EVENT.test(typeOf(one)));
    if (event && call && !rival) {
      call.events.push(event);
      if (event.usage ?? MILESTONE.test(typeOf(event))) this.settle(call, assembleEvents(call.events), undefined);
      return true;
    }

    // Some loggers keep their own fields, an error among them, in one member.
    const response = responseIn([record], this.context.parser) ?? failureIn(members);
    if (!response || !(isBilled(response) || response.error)) return false;
    // A retry may yet follow an error.
    if (!response.error || rival) this.waiting.delete(id);
    if (!call && ALIASES.sums.test(kind)) throw new NoCall('holds the sum of several calls');
    if (!call || rival) {
      if (!isBilled(response)) throw new NoCall('holds an error that no single request can be matched with');
      throw new Unread({ what: 'token counts', path: '' }, 'and no single request can be matched with them');
    }
    this.settle(call, response, statusIn([record], response));
    return true;
  }

  private settle(call: OpenCall, response: JsonObject | undefined, status: number | undefined): void {
    call.isAnswered = true;
    this.context.outbox.add({ ...call.exchange, response, status: status ?? call.exchange.status });
  }
}

function callIdOf(record: JsonObject): string {
  return asText(CALL_IDS.map((name) => named(record, name)).find((id) => id !== undefined));
}

function typeOf({ type, object }: JsonObject): string {
  return asString(type ?? object) ?? '';
}
