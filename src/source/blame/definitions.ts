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
  const files = workspace
    .filesWith(own.replace(/[^\p{L}\d_].*/su, ''))
    .filter((file) => !file.isTest && file.text.includes(own));
  const nodes = files
    .slice(0, MAX_FILES)
    .flatMap((file) => file.occurrences(own).flatMap((word) => definitionAt(word, own, 0)));
  return [...new Set(nodes)].slice(0, MAX_DEFINITIONS).map((node) => ({ node, name }));
}

function definitionAt(word: Node, name: string, depth: number): Node[] {
  const node = word.parent?.kind === 'string' ? word.parent : word;
  const { parent } = wrapped(node);
  if (!parent || (node.kind === 'string' && constantOf(node) !== name)) return [];
  if (node.field === 'name' && parent.kind === 'function') {
    const isTool = decoratorsOf(parent).some((text) => /tool/i.test(text)) || /\btools\s*=\s*\[/.test(node.file.text);
    return isTool ? [parent] : [];
  }
  if (node.field === 'key' || (node.field === 'name' && parent.kind === 'assignment')) {
    const value = valueOf(parent);
    return value && isToolDefinition(value) ? [value] : [];
  }
  const isName = entryOf(parent)?.key === 'name' || parent.field === 'arguments';
  const owner = isName
    ? [parent.parent, parent.parent?.parent].find((each) => each && isToolDefinition(each))
    : undefined;
  if (owner) return [owner];
  const call = isName ? (callAround(wrapped(node)) ?? callAround(parent)) : undefined;
  if (call && namesToolOf(call, node)) return [call.node];
  let holder: Node | undefined;
  if (parent.kind === 'assignment') holder = targetOf(parent);
  if (parent.kind === 'return') holder = parent.closest('function');
  if (holder && nameOf(holder) === 'name') return [holder.closest('class') ?? holder];
  // The name is kept in a constant.
  if (!holder || depth || node.kind !== 'string' || parent.kind !== 'assignment') return [];
  return mentionsOf(holder)
    .filter((use) => use !== holder)
    .flatMap((use) => definitionAt(use, name, 1));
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
