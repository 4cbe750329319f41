// What the code shows of the tools in a list.
import type { Node } from '../syntax/node';
import { entriesOf, unwrap } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import { quoted, type Style } from '../edit/style';
import { ingredientsOf } from './trace/backward';

export interface ToolList {
  /** The object literals that define its tools. */
  definitions: Node[];
  /** The keys that lead to a tool's name. Absent if the tools differ in that, or none is in sight. */
  namePath: string[] | undefined;
  /** Its declared type also allows tools with no name at that place. */
  isUnion: boolean;
}

const UNION = /\b(ChatCompletionTool|\w*ToolUnion|Responses\.Tool|Params\w*\[.tools.\])(?!\w)/;

export function toolListOf(list: Node): ToolList {
  const ingredients = ingredientsOf(list);
  const objects = ingredients.filter(
    (node) => node.kind === 'object' && entriesOf(node).some(({ key }) => /^(name|type|function)$/.test(key)),
  );
  const definitions = objects.filter((node) => !objects.some((outer) => outer !== node && outer.contains(node)));
  const paths = new Set(
    definitions.map((node) => (valueAt(node, 'function') ? 'function.name' : valueAt(node, 'name') && 'name')),
  );
  const types = ingredients.flatMap((node) => [
    ...node.symbols.definitions(node).map(({ type }) => type),
    ...node.symbols.callees(node).map((fn) => fn.child('return_type')),
    node.kind === 'function' ? node.child('return_type') : node.type === 'as_expression' ? node.children[1] : undefined,
  ]);
  const isUnion = types.some(
    (type) =>
      type && (UNION.test(type.text) || (/\bTool\b/.test(type.text) && /openai\/resources/.test(type.file.text))),
  );
  return { definitions, namePath: paths.size === 1 ? [...paths][0]?.split('.') : undefined, isUnion };
}

export function toolName(definition: Node): string | undefined {
  const name = valueAt(valueAt(definition, 'function') ?? definition, 'name');
  return name && constantOf(name);
}

export function valueAt(object: Node, key: string): Node | undefined {
  const value = entriesOf(object).find((entry) => entry.key === key)?.value;
  return value && unwrap(value);
}

/** The code that reads some keys of an object or dict. */
export function access(object: string, path: string[], style: Style): string {
  return object + path.map((key) => (style.python ? `[${quoted(key, style)}]` : `.${key}`)).join('');
}
