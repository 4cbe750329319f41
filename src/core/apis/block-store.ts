import { fold, type Chain } from '../base/chain';
import { hashOf } from '../base/digest';
import { asString, at, type Json, type JsonObject } from '../base/json';
import { memoised } from '../base/memoise';
import { Prefix } from '../base/prefix';
import { TRAITS, type Block, type Content, type Kind } from '../model/block';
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
  histories: Map<Chain<Json>, History>;
  /** Each item's blocks, at the place where it first stood. */
  items: Map<Json, { path: string; blocks: Block[] }>;
}

/** Makes blocks, and keeps each distinct content once. */
export class BlockStore {
  private readonly contents = new Map<string, Content>();
  private readonly lists = new Map<string, List>();
  private readonly arrays = new Map<History, Block[]>();
  private readonly lastParams = new Map<Api, Param[]>();
  private readonly rewrites = new Map<string, Map<History, History>>();

  /** `value` is the block less the fields that its API ignores. */
  block(path: string, raw: Json, role: string, kind?: Kind, value: Json = raw): Block {
    const { mark, value: normal, loads, traits } = normalise(value);
    const hash = hashOf(role, normal);
    let content = this.contents.get(hash);
    if (!content) {
      const own = kind ?? kindOf(normal);
      const { name, callId } = namesOf(normal);
      content = { hash, role, kind: own, value: normal, name, callId, loads, traits: traits | traitOf(own) };
      this.contents.set(hash, content);
    }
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
    let list = this.lists.get(path);
    if (!list) this.lists.set(path, (list = { empty: new Prefix(), histories: new Map(), items: new Map() }));
    const known = list.items;
    const chain = Array.isArray(items)
      ? items.reduce<Prefix<Json>>((start, item) => start.append(item), list.empty)
      : items;
    return fold<Json, Chain<Json>, History>(chain, list.histories, History.EMPTY, (history, item, { length }) => {
      const place = `${path}[${length - 1}]`;
      let first = known.get(item);
      if (!first) known.set(item, (first = { path: place, blocks: read(item, place).slice() }));
      const { path: from, blocks } = first;
      return history.concat(
        from === place ? blocks : blocks.map((block) => ({ ...block, path: place + block.path.slice(from.length) })),
      );
    });
  }

  /** Equal lists give one array. */
  list(path: string, items: Json[], read: ItemReader): Block[] {
    const history = this.history(path, items, read);
    let blocks = this.arrays.get(history);
    if (!blocks) this.arrays.set(history, (blocks = history.slice()));
    return blocks;
  }

  /** A request mostly has the parameters of the one before it, and then shares that list. */
  params(api: Api, params: Param[]): Param[] {
    const last = this.lastParams.get(api);
    if (last && sameParams(last, params)) return last;
    this.lastParams.set(api, params);
    return params;
  }

  /** The memo of a rewrite that every history of this store may go through. */
  memo(rewrite: string): Map<History, History> {
    let memo = this.rewrites.get(rewrite);
    if (!memo) this.rewrites.set(rewrite, (memo = new Map<History, History>()));
    return memo;
  }
}

function traitOf(kind: Kind): number {
  return kind in TRAITS ? TRAITS[kind as keyof typeof TRAITS] : 0;
}

function kindOf(value: JsonObject): Kind {
  // Gemini and Converse name a block's type by its key.
  const kind =
    typeof value.type === 'string'
      ? kindNamed(value.type)
      : KINDS.find(([, kind]) => Object.keys(value).some((name) => kindNamed(name) === kind))?.[1];
  return kind ?? (typeof value.text === 'string' ? 'text' : 'other');
}

function namesOf(value: JsonObject): Pick<Content, 'name' | 'callId'> {
  const inner = value.function ?? value.custom ?? value.toolSpec ?? value.toolUse ?? value.toolResult;
  const body = inner ?? value.functionCall ?? value.functionResponse ?? value.function_call ?? value;
  const id = value.tool_use_id ?? value.tool_call_id ?? value.call_id ?? value.id;
  return { name: asString(at(body, 'name')), callId: asString(id ?? at(body, 'toolUseId') ?? at(body, 'id')) };
}
