import { digest } from '../base/digest';
import { asString, at, isObject, type Json, type JsonObject } from '../base/json';
import type { Block, Content, Kind } from '../model/prompt';
import { normalise } from './normalise';

const KINDS: [RegExp, Kind][] = [
  [/^compaction(_summary)?$/, 'compaction'],
  [/(_result|_output|Result|_response|Response)$/, 'result'],
  [/^function$|(tool_use|toolUse|_call|Call)$/, 'call'],
  [/thinking$|^reasoning|^thought$/, 'thinking'],
  [/image|document|file|audio|video|^inline/i, 'media'],
];

/** Makes blocks, and keeps each distinct content once. */
export class BlockStore {
  private readonly contents = new Map<string, Content>();
  private readonly items = new WeakMap<object, { list: string; index: number; blocks: Block[] }>();

  /** `value` is the block less the fields that its API ignores. */
  block(path: string, raw: Json, role: string, kind?: Kind, value: Json = raw): Block {
    const { mark, ...parts } = normalise(value);
    const hash = digest(`${role} ${JSON.stringify(parts.value)}`);
    let content = this.contents.get(hash);
    if (!content) {
      content = { hash, role, kind: kind ?? kindOf(parts.value), ...namesOf(parts.value), ...parts };
      this.contents.set(hash, content);
    }
    return { content, path, raw, mark, endsMessage: false };
  }

  /** A stand-in for what the log lacks. Equal labels stand for the same thing. */
  gap(path: string, role: string, label: string): Block {
    return { ...this.block(path, null, role, 'gap', { notCaptured: label }), endsMessage: true };
  }

  /** The blocks of a list. An item that an earlier request held at the same place is not read again. */
  list(path: string, items: Json[], read: (item: Json, path: string) => Block[]): Block[] {
    const all: Block[] = [];
    items.forEach((item, index) => {
      let known = isObject(item) ? this.items.get(item) : undefined;
      if (known?.index !== index || known.list !== path) {
        known = { list: path, index, blocks: read(item, `${path}[${index}]`) };
        if (isObject(item)) this.items.set(item, known);
      }
      for (const block of known.blocks) all.push(block);
    });
    return all;
  }
}

function kindOf(value: JsonObject): Kind {
  // Gemini and Converse name a block's type by its key.
  const names = typeof value.type === 'string' ? [value.type] : Object.keys(value);
  const kind = KINDS.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1];
  return kind ?? (typeof value.text === 'string' ? 'text' : 'other');
}

function namesOf(value: JsonObject): Pick<Content, 'name' | 'callId'> {
  const inner = value.function ?? value.custom ?? value.toolSpec ?? value.toolUse ?? value.toolResult;
  const body = inner ?? value.functionCall ?? value.functionResponse ?? value.function_call ?? value;
  const id = value.tool_use_id ?? value.tool_call_id ?? value.call_id ?? value.id;
  return { name: asString(at(body, 'name')), callId: asString(id ?? at(body, 'toolUseId') ?? at(body, 'id')) };
}
