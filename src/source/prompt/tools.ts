// Tool definitions as the SDKs and frameworks spell them.
import { callOf, entriesOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';

const SCHEMA_KEY = /^(input_?[sS]chema|parameters|params_json_schema|args_schema|schema)$/;

export function isToolDefinition(node: Node): boolean {
  if (node.kind !== 'object' && node.kind !== 'call') return false;
  const call = callOf(node);
  const maker = call?.name.startsWith('from') && call.receiver ? call.receiver : node;
  if (call && /\btool$/.test(wordsOf(maker))) return true;
  const keys = (call?.keywords ?? entriesOf(node)).map(({ key }) => key);
  const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key));
  return has(SCHEMA_KEY) ? has(/^(name|description)$/) : has(/^description$/) && has(/^(execute|func)$/);
}

/** Within a tool's definition, its schema included, but not within the code that runs it. */
export function isInTool(node: Node): boolean {
  const owner = node.closest((outer) => outer.kind === 'function' || isToolDefinition(outer));
  return owner !== undefined && owner.kind !== 'function';
}

export function isInToolClass(node: Node): boolean {
  const owner = node.closest('class');
  return owner !== undefined && /Tool\b/.test(owner.file.text.slice(owner.start, owner.child('body')?.start));
}
