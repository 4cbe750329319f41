import { asArray, asObject, asString, type Json } from '../../../core/base/json';

/** The first `length` of `items`. Undefined `items` means that some of the history is in no row that was read. */
interface State {
  ordinal: number;
  items?: Json[];
  length: number;
}

/** The items that Codex would send next, and what they were at each earlier row, where a fork may start. */
export class History {
  items?: Json[] = [];
  private readonly states: State[] = [];

  push(item: Json, ordinal = 0): void {
    this.items?.push(item);
    this.states.push({ ordinal, items: this.items, length: this.items?.length ?? 0 });
  }

  replace(items: Json[] | undefined, ordinal = 0): void {
    this.items = items && [...items];
    this.states.push({ ordinal, items: this.items, length: items?.length ?? 0 });
  }

  /** Drops the last things that the user typed, each with all that followed it. */
  rollBack(turns: number, ordinal?: number): void {
    const starts = this.items?.flatMap((item, i) => (typedText(item) === undefined ? [] : [i])) ?? [];
    if (turns > 0) this.replace(this.items?.slice(0, starts.at(-turns) ?? starts[0]), ordinal);
  }

  before(ordinal: number): Json[] | undefined {
    const state = this.states.findLast((state) => state.ordinal < ordinal);
    return state?.items?.slice(0, state.length);
  }
}

/** What the user typed, if the item is that. Codex also sends its own context in the user's role. */
export function typedText(item: Json | undefined): string | undefined {
  const { role, content } = asObject(item);
  const text = asString(asObject(asArray(content).findLast((part) => asObject(part).text)).text) ?? '';
  return role === 'user' && !/^\s*(<[a-z_]+>|# AGENTS\.md)/.test(text) ? text : undefined;
}
