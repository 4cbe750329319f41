import { ChainMap, fold, type Chain } from '../base/chain';
import { fingerprint } from '../base/digest';
import { asString, at, isSameJson, type Json, type JsonObject } from '../base/json';
import { isSameList, memoised } from '../base/memoise';
import { Prefix } from '../base/prefix';
import { TRAITS, Content, type Block, type Kind } from '../model/block';
import { type Api } from '../model/evidence';
import { History } from '../model/history';
import { sameParams, type Param } from '../model/prompt';
import { normalise } from './normalise';

const KINDS: [RegExp, Kind][] = [
  [/^compaction(_summary)?$/, 'compaction'],
  [/(_result|_output|Result|_response|Response)$/, 'result'],
  [/^function$|(tool_use|toolUse|_call|Call)$/, 'call'],
  [/thinking$|^reasoning|^thought$/, 'thinking'],
  [/image|document|file|audio|video|^inline/i, 'media'],
];

const kindNamed = memoised((name) => KINDS.find(([pattern]) => pattern.test(name))?.[1]);

type ItemReader = (item: Json, path: string) => Block[];

/** What has been read at one path of a request. */
interface List {
  empty: Prefix<Json>;
  histories: ChainMap<Chain<Json>, History>;
  /** Each item's blocks, at the place where it first stood. */
  items: Map<Json, { path: string; blocks: Block[] }>;
  /** The last list that was asked for as an array. */
  last: { items: Json[]; blocks: Block[] };
}

/** Makes blocks, and keeps each distinct content once. */
export class BlockStore {
  /** The first content with each fingerprint. Only a later one with the same fingerprint has to be hashed. */
  private readonly byFingerprint = new Map<number, Content>();
  private readonly byHash = new Map<string, Content>();
  private readonly lists = new Map<string, List>();
  private readonly arrays = new Map<History, Block[]>();
  private readonly lastParams = new Map<Api, Param[]>();
  private readonly rewrites = new Map<string, ChainMap<History, History>>();

  /** `value` is the block less the fields that its API ignores. */
  block(path: string, raw: Json, role: string, kind?: Kind, value: Json = raw): Block {
    const { mark, value: normal, loads, traits } = normalise(value);
    const own = kind ?? kindOf(normal);
    const { name, callId } = namesOf(normal);
    const content = this.intern(new Content(role, own, normal, name, callId, loads, traits | traitOf(role, own)));
    return { content, path, raw, mark, endsMessage: false };
  }

  /** A stand-in for what the log lacks. Equal labels stand for the same thing. */
  gap(path: string, role: string, label: string): Block {
    const block = this.block(path, null, role, 'gap', { notCaptured: label });
    block.endsMessage = true;
    return block;
  }

  /** The blocks of a list. It shares all that an earlier list at this path started with, and no item is read twice. */
  history(path: string, items: Json[] | Chain<Json>, read: ItemReader): History {
    const list = this.listAt(path);
    const chain = Array.isArray(items) ? items.reduce(appended, list.empty) : items;
    return fold<Json, Chain<Json>, History>(chain, list.histories, History.EMPTY, (history, item, { length }) => {
      const place = `${path}[${length - 1}]`;
      const first = list.items.get(item);
      if (first) return history.concat(first.path === place ? first.blocks : movedTo(place, first.path, first.blocks));
      // The copy drops the spare capacity that pushing left.
      const blocks = read(item, place).slice();
      list.items.set(item, { path: place, blocks });
      return history.concat(blocks);
    });
  }

  /** Equal lists give one array. */
  list(path: string, items: Json[], read: ItemReader): Block[] {
    const list = this.listAt(path);
    if (!isSameList(items, list.last.items)) {
      const history = this.history(path, items, read);
      const blocks = this.arrays.get(history) ?? history.slice();
      this.arrays.set(history, blocks);
      list.last = { items, blocks };
    }
    return list.last.blocks;
  }

  /** A request mostly has the parameters of the one before it, and then shares that list. */
  params(api: Api, params: Param[]): Param[] {
    const last = this.lastParams.get(api);
    if (last && sameParams(last, params)) return last;
    this.lastParams.set(api, params);
    return params;
  }

  /** The memo of a rewrite that every history of this store may go through. */
  memo(rewrite: string): ChainMap<History, History> {
    const memo = this.rewrites.get(rewrite) ?? new ChainMap<History, History>();
    this.rewrites.set(rewrite, memo);
    return memo;
  }

  private listAt(path: string): List {
    let list = this.lists.get(path);
    if (!list) {
      list = { empty: new Prefix(), histories: new ChainMap(), items: new Map(), last: { items: [], blocks: [] } };
      this.lists.set(path, list);
    }
    return list;
  }

  private intern(content: Content): Content {
    const key = fingerprint(content.value, content.role.length);
    const first = this.byFingerprint.get(key);
    if (!first) {
      this.byFingerprint.set(key, content);
      return content;
    }
    if (first.role === content.role && isSameJson(first.value, content.value)) return first;
    const known = this.byHash.get(content.hash);
    if (!known) this.byHash.set(content.hash, content);
    return known ?? content;
  }
}

function appended(start: Prefix<Json>, item: Json): Prefix<Json> {
  return start.append(item);
}

/** The blocks of an item that stood at the path `from`, and now stands at `to`. */
function movedTo(to: string, from: string, blocks: Block[]): Block[] {
  return blocks.map(({ content, path, raw, mark, endsMessage }) => {
    return { content, path: to + path.slice(from.length), raw, mark, endsMessage };
  });
}

function traitOf(role: string, kind: Kind): number {
  if (kind === 'result' && role === 'assistant') return TRAITS.serverResult;
  return kind in TRAITS ? TRAITS[kind as keyof typeof TRAITS] : 0;
}

function kindOf(value: JsonObject): Kind {
  // Gemini and Converse name a block's type by its key.
  const kind = typeof value.type === 'string' ? kindNamed(value.type) : kindByKey(value);
  return kind ?? (typeof value.text === 'string' ? 'text' : 'other');
}

function kindByKey(value: JsonObject): Kind | undefined {
  const named = Object.keys(value).map(kindNamed);
  return named.some(Boolean) ? KINDS.find(([, kind]) => named.includes(kind))?.[1] : undefined;
}

function namesOf(value: JsonObject): Pick<Content, 'name' | 'callId'> {
  const inner = value.function ?? value.custom ?? value.toolSpec ?? value.toolUse ?? value.toolResult;
  const body = inner ?? value.functionCall ?? value.functionResponse ?? value.function_call ?? value;
  const id = value.tool_use_id ?? value.tool_call_id ?? value.call_id ?? value.id;
  return { name: asString(at(body, 'name')), callId: asString(id ?? at(body, 'toolUseId') ?? at(body, 'id')) };
}
