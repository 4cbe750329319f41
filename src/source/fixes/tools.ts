// What the code shows of the tools in a list.
import { ingredientsOf } from '../flow/values';
import type { ModelRequest } from '../frameworks/framework';
import { requestsWith } from '../prompt/routes';
import { calleesOf } from '../semantic/call-graph';
import { definitionsOf } from '../semantic/symbols';
import { entriesOf, valueAt } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Node } from '../syntax/tree';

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
    ...definitionsOf(node).map(({ type }) => type),
    ...calleesOf(node).map((fn) => fn.child('return_type')),
    node.kind === 'function' ? node.child('return_type') : undefined,
    node.type === 'as_expression' ? node.children[1] : undefined,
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

/** The requests whose tools an expression is part of. A wrapper counts only if no request is found behind it. */
export function requestsWithTool(node: Node): ModelRequest[] {
  const hasTool = ({ options }: ModelRequest): boolean =>
    ['tools', 'activeTools']
      .flatMap((key) => options.get(key) ?? [])
      .some((tools) => ingredientsOf(tools).includes(node));
  const requests = requestsWith(node).filter(hasTool);
  const known = requests.filter(({ isGuessed }) => !isGuessed);
  return known.length ? known : requests;
}
