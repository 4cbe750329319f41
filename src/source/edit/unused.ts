// Takes away the imports, variables and parameters that only removed code used.
import { basesOf } from '../semantic/classes';
import { bindingOf, type Binding, type Definition } from '../semantic/scopes';
import type { Node } from '../syntax/node';
import { argumentFor, classOf, entriesOf, memberOf, nameOf, unwrap } from '../syntax/shapes';
import { usesAnywhere } from '../fixes/trace/uses';
import type { Plan } from './plan';
import { statementOf } from './statements';
import { styleOf } from './style';

/** Variables whose value the new code computes for itself, with the statements that computed it before. */
export type Moved = Map<Binding, Node[]>;

export function removeUnused(plan: Plan, moved: Moved): void {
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
      const left = (definition.import ? binding.references : usesAnywhere(name)).filter((use) => !isGone(use));
      const key = keyReadFrom(name);
      if (
        key &&
        left.length &&
        definition.kind === 'parameter' &&
        !definition.path.length &&
        left.every((use) => ![undefined, key].includes(keyReadFrom(use)))
      ) {
        const fn = binding.scope;
        const values = fn.symbols.callSites(fn).flatMap((call) => argumentFor(call, fn, definition.node) ?? []);
        if (!file.workspace.filesWith(nameOf(fn)).some(({ isTest }) => isTest))
          plan.onceIn(file, `option ${fn.start} ${key}`, () => (removeOption(plan, key, definition.type, values), ''));
      }
      if (left.length) continue;
      done.add(binding);
      if (definition.kind === 'parameter') removeParameter(plan, definition);
      else if (definition.import || (statements.length === 1 && statements[0] === statementOf(definition.node)))
        removeDeclared(plan, definition);
      else for (const statement of statements) plan.remove(statement);
    }
  }
}

function keyReadFrom(name: Node): string | undefined {
  const member = memberOf(name.parent!);
  return member?.object === name && name.parent!.field !== 'function' ? member.name : undefined;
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

function removeParameter(plan: Plan, { node, target, path, type }: Definition): void {
  const fn = node.closest('function')!;
  const calls = fn.symbols.callSites(fn);
  const owner = classOf(fn);
  const isCalledElsewhere =
    fn.file.workspace.filesWith(nameOf(fn)).some((file) => file.isTest) ||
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
  const name = type?.children[0]?.kind === 'name' ? type.children[0].text : undefined;
  const isShared = name && type!.file.workspace.filesWith(name).flatMap((file) => file.occurrences(name)).length > 2;
  const objects = values.map(unwrap);
  const signature = memberOfType(type, key);
  if (objects.some((object) => object.kind !== 'object') || isShared || (type && !signature)) return;
  if (signature) plan.remove(signature);
  for (const entry of objects.flatMap(entriesOf)) if (entry.key === key) plan.remove(entry.node);
}

/** The line for a key in an annotation's object type, which may be declared elsewhere in the file. */
export function memberOfType(annotation: Node | undefined, key: string): Node | undefined {
  const type = annotation?.children[0];
  const declaration = type?.file.root.children
    .map((statement) => statement.child('declaration') ?? statement)
    .find((each) => /^(interface|type_alias)_declaration$/.test(each.type) && each.child('name')?.text === type.text);
  const body = declaration ? (declaration.child('body') ?? declaration.child('value')) : type;
  return body?.children.find((member) => member.type === 'property_signature' && member.child('name')?.text === key);
}
