import { Chain } from '../../../core/base/chain';
import { asArray, asObject, asString, at, type Json } from '../../../core/base/json';

/** Undefined where some of the history is in no row that was read. */
export type Items = Chain<Json> | undefined;

/** The items that Codex would send next, and what they were at each earlier row, where a fork may start. */
export class CodexHistory {
  items: Items = new Chain();
  /** Current models get their tools and instructions as items. */
  hasTools = false;
  private readonly states: { ordinal: number; items: Items }[] = [];

  push(item: Json, ordinal = 0): void {
    this.items = this.items?.append(item);
    this.hasTools ||= isTools(item);
    this.states.push({ ordinal, items: this.items });
  }

  replace(items: Items, ordinal = 0): void {
    this.items = items;
    this.hasTools = items?.some(isTools) ?? false;
    this.states.push({ ordinal, items });
  }

  /** Drops the last things that the user typed, each with all that followed it. */
  rollBack(turns: number, ordinal?: number): void {
    const items = this.items?.slice() ?? [];
    const starts = [...items.keys()].filter((index) => typedText(items[index]) !== undefined);
    if (turns > 0) this.replace(this.items?.take(starts.at(-turns) ?? starts[0] ?? Infinity), ordinal);
  }

  before(ordinal: number): Items {
    return this.states.findLast((state) => state.ordinal < ordinal)?.items;
  }
}

function isTools(item: Json): boolean {
  return at(item, 'type') === 'additional_tools';
}

/** What the user typed, if the item is that. Codex also sends its own context in the user's role. */
export function typedText(item: Json | undefined): string | undefined {
  const { role, content } = asObject(item);
  const text = asString(asObject(asArray(content).findLast((part) => asObject(part).text)).text) ?? '';
  return role === 'user' && !/^\s*(<[a-z_]+>|# AGENTS\.md)/.test(text) ? text : undefined;
}
