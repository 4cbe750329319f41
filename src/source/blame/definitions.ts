// From a tool's name on the wire to its definition.
import { isToolDefinition } from '../prompt/tools';
import { calleesOf, mentionsOf } from '../semantic/call-graph';
import { definitionsOf } from '../semantic/symbols';
import type { Workspace } from '../semantic/workspace';
import {
  argumentFor,
  callAround,
  callOf,
  decoratorsOf,
  entriesOf,
  entryOf,
  nameOf,
  targetOf,
  valueOf,
  wrapped,
} from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { CallNode, Node } from '../syntax/tree';

const MAX_FILES = 200;
const MAX_DEFINITIONS = 3;

/** An object or call that gives this name, a function or class that has it, or the entry of a tool map. */
export function toolDefinitionsOf(workspace: Workspace, name: string): { node: Node; name: string }[] {
  // A client puts the server's name before that of an MCP tool.
  const own = name.replace(/^.*__/, '');
  const firstWord = own.replace(/[^\p{L}\d_].*/su, '');
  const files = workspace.filesWith(firstWord).filter((file) => !file.isTest && file.text.includes(own));
  const nodes = files
    .slice(0, MAX_FILES)
    .flatMap((file) => file.occurrences(own).flatMap((word) => definitionsAt(word, own)));
  return [...new Set(nodes)].slice(0, MAX_DEFINITIONS).map((node) => ({ node, name }));
}

/** For one place where the tool's name is written. A constant that holds it is followed to its uses. */
function definitionsAt(word: Node, name: string): Node[] {
  const node = word.parent?.kind === 'string' ? word.parent : word;
  if (node.kind === 'string' && constantOf(node) !== name) return [];
  const own = definitionNamedBy(node);
  if (own) return [own];
  const { parent } = wrapped(node);
  const constant = node.kind === 'string' && parent?.kind === 'assignment' ? targetOf(parent) : undefined;
  const uses = constant ? mentionsOf(constant).filter((use) => use !== constant) : [];
  return uses.map(definitionNamedBy).filter((definition) => definition !== undefined);
}

/** The definition that has this string or identifier as its tool's name. */
function definitionNamedBy(node: Node): Node | undefined {
  const { parent } = wrapped(node);
  if (!parent) return undefined;
  // `@tool def search(): …`
  if (node.field === 'name' && parent.kind === 'function') {
    const isTool = decoratorsOf(parent).some((text) => /tool/i.test(text)) || /\btools\s*=\s*\[/.test(node.file.text);
    return isTool ? parent : undefined;
  }
  // `{ search: tool(…) }` or `const search = tool(…)`
  if (node.field === 'key' || (node.field === 'name' && parent.kind === 'assignment')) {
    const value = valueOf(parent);
    return value && isToolDefinition(value) ? value : undefined;
  }
  // `{ name: 'search', … }` or `tool('search', …)`
  if (entryOf(parent)?.key === 'name' || parent.field === 'arguments') {
    const owner = [parent.parent, parent.parent?.parent].find((each) => each && isToolDefinition(each));
    if (owner) return owner;
    const call = callAround(wrapped(node)) ?? callAround(parent);
    return call && namesToolOf(call, node) ? call.node : undefined;
  }
  // A class with `name = 'search'`, or with a getter `name` that returns it
  let holder: Node | undefined;
  if (parent.kind === 'assignment') holder = targetOf(parent);
  if (parent.kind === 'return') holder = parent.closest('function');
  return holder && nameOf(holder) === 'name' ? (holder.closest('class') ?? holder) : undefined;
}

/** A call of the program's own helper, which makes a definition with this argument as its name. */
function namesToolOf(call: CallNode, argument: Node): boolean {
  const isPassed = (helper: Node, name: Node): boolean =>
    definitionsOf(name).some(
      ({ kind, node }) => kind === 'parameter' && argumentFor(call, helper, node)?.contains(argument),
    );
  return calleesOf(call.node).some((helper) =>
    [...helper.all('object'), ...helper.all('call')]
      .filter(isToolDefinition)
      .flatMap((definition) => callOf(definition)?.keywords ?? entriesOf(definition))
      .some(({ key, value }) => key === 'name' && isPassed(helper, value)),
  );
}
