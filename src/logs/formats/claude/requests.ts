import { asArray, asNumber, asObject, asString, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { PromptLayer } from '../../../core/model/exchange';
import { remembered } from '../../json/remembered';
import type { SharingParser } from '../../json/sharing';
import { blocksOf, Messages } from './messages';

/** By the place and the marker, the marked copies of a list of tools or of system blocks. */
const copiesOf = remembered<Json, Map<string, Json>>(() => new Map());

/** Rebuilds the requests of one Claude Code transcript. A request row lists its messages by hash. */
export class RequestBuilder {
  private readonly shapes = new Map<Json | undefined, JsonObject>();
  private readonly messages = new Messages();
  private readonly histories = new Map<Json | undefined, Json[]>();

  constructor(private readonly parser: SharingParser) {}

  add(row: JsonObject): void {
    const { type } = row;
    if (type === 'api-request-shape') this.shapes.set(row.shapeHash, this.shared(asObject(row.shape)));
    else if (type === 'api-request-blob' && row.message) this.messages.store(row.hash, row.message);
    else if ((type === 'user' || type === 'assistant') && isObject(row.message)) {
      this.messages.addRow(type, row.message, row.wireToolInputs);
    }
  }

  build(row: JsonObject): { request: JsonObject; missing: PromptLayer[] } {
    const shape = this.shapes.get(row.shapeHash);
    const messages = this.historyOf(row);
    const params = asObject(row.params);
    const request: JsonObject = {};
    for (const key of Object.keys(params)) if (key !== 'betas') request[key] = params[key];
    Object.assign(request, shape);
    if (messages) request.messages = messages;
    for (const { path, value = null } of asArray(row.cacheControl).map(asObject)) mark(request, asArray(path), value);
    const missing: PromptLayer[] = shape ? [] : ['tools', 'system'];
    return { request, missing: messages ? missing : [...missing, 'messages'] };
  }

  /** Every transcript holds its own copy of the tools and the system prompt. */
  private shared(shape: JsonObject): JsonObject {
    const share = (value: Json): Json => this.parser.share(value);
    const lists = Object.entries(shape).filter(([, value]) => Array.isArray(value));
    return { ...shape, ...Object.fromEntries(lists.map(([key, list]) => [key, share(asArray(list).map(share))])) };
  }

  private historyOf(row: JsonObject): Json[] | undefined {
    const keep = asNumber(row.keep) ?? 0;
    const kept = keep > 0 ? this.histories.get(row.base)?.slice(0, keep) : [];
    if (kept?.length !== keep) return undefined;
    const hashes = kept.concat(asArray(row.tail));
    this.histories.set(row.id, hashes);
    this.messages.close();
    const messages = hashes.map((key) => this.messages.find(key));
    return messages.every((message) => message !== undefined) ? messages : undefined;
  }
}

/** Marking the same tools or system blocks again gives the same objects. */
function mark(request: JsonObject, path: Json[], marker: Json): void {
  const field = asString(path[0]) ?? '';
  const value = Object.hasOwn(request, field) ? request[field] : undefined;
  if (path.length === 0) request.cache_control = marker;
  if (value === undefined) return;
  const copies = field === 'messages' ? undefined : copiesOf(value);
  const key = copies ? JSON.stringify([path, marker]) : '';
  const copy = copies?.get(key) ?? marked(value, path, 1, marker);
  copies?.set(key, copy);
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
