import type { Node } from '../syntax/node';
import { callAround, entryOf } from '../syntax/shapes';
import { refuse } from './refusal';
import type { Plan } from './plan';
import { quoted, styleOf } from './style';

/** Adds an option to the object, dict or call in which `sibling` is the value of another. */
export function addOption(plan: Plan, sibling: Node, key: string, value: string): void {
  const entry = entryOf(sibling.type === 'shorthand_property_identifier' ? sibling : sibling.parent!);
  if (entry?.value !== sibling) refuse('The options of the request are set one by one.');
  addEntry(plan, entry.node.parent!, key, value);
}

export function addEntry(plan: Plan, list: Node, key: string, value: string): void {
  const style = styleOf(list.file);
  plan.append(
    list,
    list.kind !== 'object' ? `${key}=${value}` : `${style.python ? quoted(key, style) : key}: ${value}`,
  );
}

/** A string that keeps its literal type in TypeScript, also in an object that has no declared type. */
export function literal(text: string, near: Node): string {
  const style = styleOf(near.file);
  let outer = near;
  while (/^(object|pair|list)$/.test(outer.parent?.kind ?? '')) outer = outer.parent!;
  const isTyped =
    callAround(outer) !== undefined || outer.parent?.child('type') !== undefined || outer.parent?.kind === 'wrapper';
  return quoted(text, style) + (style.typed && !isTyped ? ' as const' : '');
}
