// Takes away the imports, variables and parameters that only removed code used.
import { basesOf } from '../../symbols/classes';
import { bindingOf, type Binding, type Definition } from '../../symbols/scopes';
import type { Node } from '../../syntax/node';
import { argumentFor, classOf, entriesOf, nameOf, unwrap } from '../../syntax/shapes';
import type { Workspace } from '../../workspace';
import { usesAnywhere } from '../trace/uses';
import type { Plan } from './plan';
import { statementOf } from './statements';
import { styleOf } from './style';

/** Variables whose value the new code computes for itself, with the statements that computed it before. */
export type Moved = Map<Binding, Node[]>;

export function removeUnused(workspace: Workspace, plan: Plan, moved: Moved): void {
  const done = new Set<Binding>();
  // Each removal adds to the list, and so may free more.
  for (const { file, start, end } of plan.removed) {
    for (const name of file.grammar ? file.root.at(start, end).all('name') : []) {
      const binding = bindingOf(name);
      const definition = binding?.definitions[0];
      if (!binding || !definition || done.has(binding) || plan.used.has(binding)) continue;
      if (!plan.isRemoved(name) || plan.isRemoved(definition.target)) continue;
      const statements = moved.get(binding) ?? [];
      const isGone = (use: Node): boolean => plan.isRemoved(use) || statements.some((each) => each.contains(use));
      if (!(definition.import ? binding.references : usesAnywhere(workspace, name)).every(isGone)) continue;
      done.add(binding);
      if (definition.kind === 'parameter') removeParameter(workspace, plan, definition);
      else if (definition.import || (statements.length === 1 && definition.value)) removeDeclared(plan, definition);
      else for (const statement of statements) plan.remove(statement);
    }
  }
}

/** Removes a name from its list, and then each list that is left empty. */
function removeDeclared(plan: Plan, { target, node }: Definition): void {
  const statement = statementOf(node);
  const isList = ({ type }: Node): boolean =>
    /^(object_pattern|named_imports|import_clause|(lexical|variable)_declaration|import_from_statement)$/.test(type) ||
    (type === 'import_statement' && node.file.python);
  // The other names of a tuple keep their positions.
  if (target.closest(({ type }) => /^(array_pattern|pattern_list|tuple_pattern)$/.test(type))) return;
  for (let item = target; item !== statement; item = item.parent!) {
    if (!isList(item.parent!)) continue;
    plan.remove(item);
    if (!plan.empties(item.parent!)) return;
  }
  plan.remove(statement);
}

function removeParameter(workspace: Workspace, plan: Plan, { node, target, path, type }: Definition): void {
  const fn = node.closest('function')!;
  const calls = workspace.symbols.callSites(fn);
  const owner = classOf(fn);
  const isCalledElsewhere =
    workspace.filesWith(nameOf(fn)).some((file) => file.isTest) ||
    (owner !== undefined && basesOf(owner).length > 0) ||
    calls.some(({ args }) => args.some((arg) => arg.kind === 'spread'));
  const values = calls.flatMap((call) => argumentFor(call, fn, node) ?? []);
  const pattern = path.length === 1 ? target.closest((each) => each.type === 'object_pattern') : undefined;
  if (pattern) {
    plan.remove(pattern.children.find((child) => child.contains(target))!);
    if (!plan.empties(pattern)) return isCalledElsewhere ? undefined : removeOption(plan, path[0]!, type, values);
  }
  if (isCalledElsewhere || path.length > 1) {
    if (!path.length && styleOf(fn.file).typed) plan.insert(fn.file, target.start, '_');
    return;
  }
  if (node.field === 'parameter') plan.replace(node, '()');
  else plan.remove(node);
  for (const value of values) plan.remove(value.parent?.type === 'keyword_argument' ? value.parent : value);
}

/** Removes a key from an options object at every call, and from its type where nothing else uses that. */
function removeOption(plan: Plan, key: string, type: Node | undefined, values: Node[]): void {
  const named = type?.children[0] && bindingOf(type.children[0]);
  const objects = values.map(unwrap);
  if (objects.some((object) => object.kind !== 'object') || named) return;
  const signature = type?.children[0]?.children.find((member) => member.child('name')?.text === key);
  if (type && !signature) return;
  if (signature) plan.remove(signature);
  for (const entry of objects.flatMap(entriesOf)) if (entry.key === key) plan.remove(entry.node);
}
