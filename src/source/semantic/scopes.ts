// Which names in one file are the same variable, and where each gets its values.
import { once } from '../../core/base/memoise';
import { callOf, nameOf, parametersOf, targetOf, valueOf } from '../syntax/shapes';
import type { Import, Node, SourceFile } from '../syntax/tree';

export interface Binding {
  name: string;
  /** The function, class, block or root that owns it. */
  scope: Node;
  definitions: Definition[];
  /** The places that read it. */
  references: Node[];
}

/** One place where a variable or a field gets a value. */
export interface Definition {
  /** `append` is `+=` and its like; `element` is a loop variable, whose `value` is what the loop runs over. */
  kind: 'value' | 'append' | 'element' | 'parameter' | 'import';
  /** The name or member that is written. */
  target: Node;
  /** The assignment, parameter, loop, import, function or class. */
  node: Node;
  /** The right side, a parameter's default, or the function or class itself. */
  value?: Node;
  /** The keys and positions that destructuring picks from the value. */
  path: string[];
  type?: Node;
  import?: Import;
}

interface Scopes {
  byScope: Map<Node, Map<string, Binding>>;
  byName: Map<Node, Binding>;
}

const REST = /^(rest|list_splat)_pattern$/;
const BLOCKS = new Set(['statement_block', 'for_statement', 'for_in_statement', 'catch_clause', 'switch_body']);

/** The variable that a name reads or writes. Undefined for globals and builtins. */
export function bindingOf(name: Node): Binding | undefined {
  return scopesOf(name.file).byName.get(name);
}

/** The variable that a name would mean at a place. */
export function lookup(name: string, at: Node): Binding | undefined {
  return find(scopesOf(at.file), name, at);
}

const scopesOf = once((file: SourceFile): Scopes => {
  const scopes: Scopes = { byScope: new Map(), byName: new Map() };
  const names: Node[] = [];
  const writes: Definition[] = [];
  const add = (scope: Node, definition: Definition): void => {
    const name = definition.target.text;
    const bindings = scopes.byScope.get(scope) ?? new Map<string, Binding>();
    const binding = bindings.get(name) ?? { name, scope, definitions: [], references: [] };
    scopes.byScope.set(scope, bindings.set(name, binding));
    scopes.byName.set(definition.target, binding);
    binding.definitions.push(definition);
  };
  const outer = new Map<Node | undefined, string[]>();
  file.root.walk((node) => {
    if (node.kind === 'name') {
      if (isVariable(node)) names.push(node);
      return;
    }
    if (node.type === 'global_statement' || node.type === 'nonlocal_statement') {
      const fn = node.closest('function');
      outer.set(fn, [...(outer.get(fn) ?? []), ...node.children.map((name) => name.text)]);
    }
    for (const definition of definitionsIn(node)) {
      if (definition.target.kind !== 'name') continue;
      const scope = definition.kind === 'parameter' ? node : scopeOf(node);
      if (node.type.endsWith('assignment_expression') || outer.get(scope)?.includes(definition.target.text)) {
        writes.push(definition);
      } else add(scope, definition);
    }
  });
  for (const write of writes) add(find(scopes, write.target.text, write.target)?.scope ?? file.root, write);
  for (const name of names) {
    const binding = scopes.byName.has(name) ? undefined : find(scopes, name.text, name);
    if (!binding) continue;
    scopes.byName.set(name, binding);
    binding.references.push(name);
  }
  return scopes;
});

function find(scopes: Scopes, name: string, at: Node): Binding | undefined {
  let inFunction = false;
  for (let scope: Node | undefined = at; scope; scope = scope.parent) {
    // A method does not see its class's attributes by their bare names.
    const binding = scope.kind === 'class' && inFunction ? undefined : scopes.byScope.get(scope)?.get(name);
    if (binding) return binding;
    inFunction ||= scope.kind === 'function';
  }
  return undefined;
}

function isVariable(name: Node): boolean {
  return name.field !== 'attribute' && !(name.field === 'name' && name.parent?.type === 'keyword_argument');
}

function scopeOf(node: Node): Node {
  if (node.type === 'for_in_statement' || node.type === 'function_expression') return node;
  if (node.type === 'for_in_clause') return node.parent ?? node;
  const blocks = node.file.language.hasBlockScope && node.parent?.type !== 'variable_declaration';
  const isScope = ({ kind, type }: Node): boolean =>
    kind === 'function' || kind === 'class' || (blocks && BLOCKS.has(type));
  return node.closest(isScope) ?? node.file.root;
}

/** What this node itself defines. Targets are names, or members such as `this.x`. */
export function definitionsIn(node: Node): Definition[] {
  if (node.kind === 'function' || node.kind === 'class') {
    const name = node.child('name');
    const own: Definition[] = name ? [{ kind: 'value', target: name, node, value: node, path: [] }] : [];
    const parameters = (node.kind === 'function' ? parametersOf(node) : []).flatMap((parameter) =>
      unpack(parameter.pattern, {
        kind: 'parameter',
        node: parameter.node,
        value: parameter.fallback,
        type: parameter.type,
      }),
    );
    return [...own, ...parameters];
  }
  if (node.kind === 'assignment') {
    const kind = node.operator && !/^(\?\?|\|\|)=$/.test(node.operator) ? 'append' : 'value';
    const value = valueOf(node);
    const definitions = unpack(targetOf(node), { kind, node, value, type: node.child('type') });
    const call = callOf(value);
    const module = call && /^(require|import)$/.test(call.callee.text) ? call.args[0]?.text.slice(1, -1) : undefined;
    if (module === undefined) return definitions;
    return definitions.map((each) => ({
      ...each,
      kind: 'import',
      path: [],
      import: { module, name: each.path[0] ?? '*' },
    }));
  }
  if (node.kind === 'loop' || node.type === 'for_in_clause') {
    return unpack(node.child('left'), { kind: 'element', node, value: node.child('right') });
  }
  if (node.type === 'as_pattern') {
    return unpack(node.child('alias')?.children[0], { kind: 'value', node, value: node.children[0] });
  }
  if (!node.type.startsWith('import_')) return [];
  return node.file.language
    .importsIn(node)
    .map(([target, source]) => ({ kind: 'import', target, node, path: [], import: source }));
}

function unpack(
  pattern: Node | undefined,
  base: Omit<Definition, 'target' | 'path'>,
  path: string[] = [],
): Definition[] {
  if (!pattern) return [];
  switch (pattern.type) {
    case 'object_pattern':
      return pattern.children.flatMap((child) => {
        const key = child.type === 'rest_pattern' ? [] : [nameOf(child.child('key') ?? child.child('left') ?? child)];
        return unpack(child.child('value') ?? child, base, [...path, ...key]);
      });
    case 'array_pattern':
    case 'pattern_list':
    case 'tuple_pattern':
    case 'list_pattern':
      return pattern.children.flatMap((child, index) =>
        unpack(child, base, REST.test(child.type) ? path : [...path, String(index)]),
      );
    case 'assignment_pattern':
    case 'object_assignment_pattern': {
      const { kind, node } = base;
      const fallback = unpack(pattern.child('left'), { kind: 'value', node, value: pattern.child('right') });
      return [...unpack(pattern.child('left'), base, path), ...(kind === 'element' ? [] : fallback)];
    }
    case 'rest_pattern':
    case 'list_splat_pattern':
    case 'dictionary_splat_pattern':
      return unpack(pattern.children[0], base, path);
    default:
      return [{ ...base, target: pattern, path }];
  }
}
