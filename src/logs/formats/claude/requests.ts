import { Chain } from '../../../core/base/chain';
import { asArray, asNumber, asObject, asString, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { Exchange, PromptLayer } from '../../../core/model/exchange';
import { remembered } from '../../json/remembered';
import type { SharingParser } from '../../json/sharing';
import { blocksOf, Messages } from './messages';

/** What a request listed. `messages` ends before the first hash that stands for no known message. */
interface History {
  hashes: Chain<Json>;
  messages: Chain<Json>;
}

const NOTHING: History = { hashes: new Chain(), messages: new Chain() };

/** By the place and the marker, the marked copies of a list of tools or of system blocks. */
const copiesOf = remembered<Json, Map<string, Json>>(() => new Map());

/** Rebuilds the requests of one Claude Code transcript. A request row lists its messages by hash. */
export class RequestBuilder {
  private readonly shapes = new Map<Json | undefined, JsonObject>();
  private readonly messages = new Messages();
  private readonly histories = new Map<Json | undefined, History>();

  constructor(private readonly parser: SharingParser) {}

  add(row: JsonObject): void {
    const { type } = row;
    if (type === 'api-request-shape') this.shapes.set(row.shapeHash, this.shared(asObject(row.shape)));
    else if (type === 'api-request-blob' && row.message) this.messages.store(row.hash, row.message);
    else if ((type === 'user' || type === 'assistant') && isObject(row.message)) {
      this.messages.addRow(type, row.message, row.wireToolInputs);
    }
  }

  build(row: JsonObject): Pick<Exchange, 'request' | 'history'> & { missing: PromptLayer[] } {
    const shape = this.shapes.get(row.shapeHash);
    let items = this.historyOf(row);
    const params = asObject(row.params);
    const request: JsonObject = {};
    for (const key of Object.keys(params)) if (key !== 'betas') request[key] = params[key];
    Object.assign(request, shape);
    if (items) request.messages = [];
    for (const { path, value = null } of asArray(row.cacheControl).map(asObject)) {
      const steps = asArray(path);
      if (steps[0] === 'messages') items &&= withMarker(items, steps, value);
      else mark(request, steps, value);
    }
    const missing: PromptLayer[] = shape ? [] : ['tools', 'system'];
    if (!items) missing.push('messages');
    return { request, history: items && { field: 'messages', items }, missing };
  }

  /** Every transcript holds its own copy of the tools and the system prompt. */
  private shared(shape: JsonObject): JsonObject {
    const share = (value: Json): Json => this.parser.share(value);
    const lists = Object.entries(shape).filter(([, value]) => Array.isArray(value));
    return { ...shape, ...Object.fromEntries(lists.map(([key, list]) => [key, share(asArray(list).map(share))])) };
  }

  private historyOf(row: JsonObject): Chain<Json> | undefined {
    const keep = asNumber(row.keep) ?? 0;
    const base = keep > 0 ? this.histories.get(row.base) : NOTHING;
    let hashes = base?.hashes.take(keep);
    if (!base || hashes?.length !== keep) return undefined;
    for (const key of asArray(row.tail)) hashes = hashes.append(key);
    this.messages.close();
    let messages = base.messages.take(keep);
    while (messages.length < hashes.length) {
      const message = this.messages.find(hashes.at(messages.length));
      if (message === undefined) break;
      messages = messages.append(message);
    }
    this.histories.set(row.id, { hashes, messages });
    return messages.length === hashes.length ? messages : undefined;
  }
}

/** Claude Code marks one of the last messages, so little comes after it. */
function withMarker(messages: Chain<Json>, path: Json[], marker: Json): Chain<Json> {
  const index = asNumber(path[1]) ?? -1;
  const message = messages.at(index);
  if (message === undefined) return messages;
  const start = messages.take(index).append(marked(message, path, 2, marker));
  return messages.slice(index + 1).reduce((chain, later) => chain.append(later), start);
}

/** Marking the same tools or system blocks again gives the same objects. */
function mark(request: JsonObject, path: Json[], marker: Json): void {
  const field = asString(path[0]) ?? '';
  const value = Object.hasOwn(request, field) ? request[field] : undefined;
  if (path.length === 0) request.cache_control = marker;
  if (value === undefined) return;
  const copies = copiesOf(value);
  const key = JSON.stringify([path, marker]);
  const copy = copies.get(key) ?? marked(value, path, 1, marker);
  copies.set(key, copy);
  request[field] = copy;
}

/** A copy with the marker at the rest of the path. */
function marked(value: Json, path: Json[], depth: number, marker: Json): Json {
  const step = path[depth];
  if (typeof value === 'string' && step === 0) return marked(blocksOf(value), path, depth, marker);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item, i) => (i === step ? marked(item, path, depth + 1, marker) : item));
  if (step === undefined) return Object.assign({}, value, { cache_control: marker });
  const name = asString(step) ?? '';
  const inner = Object.hasOwn(value, name) ? value[name] : undefined;
  return inner === undefined ? value : { ...value, [name]: marked(inner, path, depth + 1, marker) };
}
