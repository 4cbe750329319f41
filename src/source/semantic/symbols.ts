// What a name or a member stands for, across files. An empty answer means "not known".
import { memo } from '../memo';
import { isPython } from '../syntax/file';
import {
  decoratorsOf,
  entriesOf,
  isFallbackOperator,
  isSelf,
  memberOf,
  nameOf,
  returnsOf,
  ternaryOf,
  unwrap,
} from '../syntax/shapes';
import type { Import, Node, SourceFile } from '../syntax/tree';
import { basesOf, membersOf } from './classes';
import { exported, followImport } from './exports';
import { nearestTo, resolveModule, submoduleName } from './imports';
import { bindingOf, type Definition } from './scopes';
import { workspaceOf } from './workspace';

/** Something that the workspace's own code declares. */
export interface Declared {
  kind: 'function' | 'class' | 'instance' | 'object';
  node: Node;
}

/** What an expression stands for, as far as calls and members need to know. */
export type Referent =
  | Declared
  | { kind: 'module'; file: SourceFile }
  /** From a dependency or the language, by its dotted name: `datetime.datetime.now`, `uuid.v4`, `Date`. */
  | { kind: 'external'; name: string };

/** So many meanings of one expression are followed. */
const MAX_REFERENTS = 8;
const MAX_BASE_CLASSES = 8;
/**
 * `list[Agent]`, `Agent[]`, `() => Agent` or `{ agent: Agent }`: the value is no instance of the class that it names.
 */
const CONTAINER_OR_FUNCTION_TYPE = /\b(list|dict|set|Map|Array|Record|Sequence|Callable|type)[[<]|\[\]|=>|\{/i;

/** Where a name or a member gets its values. Imports are followed, unless they lead out of the workspace. */
export const definitionsOf = memo((expression: Node): Definition[] => {
  const node = unwrap(expression);
  const member = memberOf(node);
  if (member) return referentsOf(member.object).flatMap((owner) => memberDefinitions(owner, member.name));
  if (node.kind !== 'name') return [];
  const local = bindingOf(node)?.definitions;
  // In Python, `from module import *` may have brought the name in.
  if (!local) return isPython(node.file) ? exported(node.file, node.text) : [];
  const isImported = local.some(({ kind }) => kind === 'import');
  return isImported ? local.flatMap((definition) => followImport(definition)) : local;
}, []);

export const referentsOf = memo((node: Node): Referent[] => findReferents(unwrap(node)).slice(0, MAX_REFERENTS), []);

/** The dotted name of something from a dependency or the language, whatever it was imported as. */
export function externalNameOf(node: Node): string | undefined {
  return referentsOf(node).find((referent) => referent.kind === 'external')?.name;
}

/** `depth` counts the base classes that were climbed. */
export function memberDefinitions(owner: Referent, name: string, depth = 0): Definition[] {
  if (owner.kind === 'module') return exported(owner.file, name);
  if (owner.kind === 'external' || owner.kind === 'function') return [];
  if (owner.kind === 'object') {
    const entries = entriesOf(owner.node).filter(({ key }) => key === name);
    return entries.map(({ node, value }) => ({ kind: 'value', target: node, node, value, path: [] }));
  }
  const own = membersOf(owner.node).definitions.get(name);
  if (own || depth > MAX_BASE_CLASSES) return own ?? [];
  return baseClassesOf(owner.node).flatMap((base) => memberDefinitions(base, name, depth + 1));
}

export function isGetter(fn: Node): boolean {
  const beforeName = fn.file.text.slice(fn.start, fn.child('name')?.start ?? fn.start);
  return /\bget\s/.test(beforeName) || decoratorsOf(fn).some((decorator) => /property$/.test(decorator));
}

function findReferents(node: Node): Referent[] {
  if (node.kind === 'function' || node.kind === 'class' || node.kind === 'object') return [{ kind: node.kind, node }];
  if (node.kind === 'ternary') return ternaryOf(node).branches.flatMap(referentsOf);
  if (node.kind === 'binary') return isFallbackOperator(node) ? node.children.flatMap(referentsOf) : [];
  const isSuper = node.type === 'super' || (node.kind === 'call' && nameOf(node) === 'super');
  if (isSelf(node) || isSuper) {
    const owner = node.closest('class');
    if (!owner) return [];
    return isSuper ? baseClassesOf(owner) : [{ kind: 'instance', node: owner }];
  }
  if (node.kind === 'call') return resultsOf(node);
  const definitions = definitionsOf(node);
  if (definitions.length) return definitions.slice(0, MAX_REFERENTS).flatMap(referentsOfDefinition);
  if (node.kind === 'name') return [{ kind: 'external', name: node.text }];
  const member = memberOf(node);
  return member ? referentsOf(member.object).flatMap((owner) => undeclaredMember(owner, member.name)) : [];
}

/** A member of a dependency, or a module in a package. */
function undeclaredMember(owner: Referent, name: string): Referent[] {
  if (owner.kind === 'external') return [{ kind: 'external', name: `${owner.name}.${name}` }];
  const file = owner.kind === 'module' ? resolveModule(owner.file, `.${name}`) : undefined;
  return file?.language.hasPackages ? [{ kind: 'module', file }] : [];
}

function baseClassesOf(owner: Node): Referent[] {
  return basesOf(owner).flatMap(referentsOf);
}

function resultsOf({ children: [callee] }: Node): Referent[] {
  if (!callee) return [];
  return referentsOf(callee).flatMap((referent): Referent[] => {
    if (referent.kind === 'class') return [{ kind: 'instance', node: referent.node }];
    if (referent.kind === 'instance' && callee.text === 'cls') return [referent];
    return referent.kind === 'function' ? returnedBy(referent.node) : [];
  });
}

function returnedBy(fn: Node): Referent[] {
  const declared = instancesOfType(fn.child('return_type'));
  return declared.length ? declared : returnsOf(fn).flatMap(referentsOf);
}

function referentsOfDefinition(definition: Definition): Referent[] {
  const { kind, value, path } = definition;
  if (definition.import) return referentsOfImport(definition.node.file, definition.import);
  const declared = path.length ? [] : instancesOfType(definition.type);
  if (declared.length || !value || kind === 'element' || kind === 'append') return declared;
  if (value.kind === 'function' && isGetter(value)) return returnedBy(value);
  let referents = referentsOf(value);
  for (const key of path) referents = referentsOfValues(referents.flatMap((owner) => memberDefinitions(owner, key)));
  return referents;
}

function referentsOfValues(definitions: Definition[]): Referent[] {
  const values = definitions.map(({ value }) => value).filter((value) => value !== undefined);
  return values.flatMap(referentsOf);
}

/** For an import that leads to no definition: a whole module, an export of a sibling package, or a dependency. */
function referentsOfImport(from: SourceFile, { module, name }: Import): Referent[] {
  const isWhole = name === '*' || name === 'default';
  const dotted = isWhole ? module : submoduleName(module, name);
  if (isWhole || from.language.hasPackages) {
    const file = resolveModule(from, dotted);
    if (file) return [{ kind: 'module', file }];
  } else {
    const sibling = inSiblingPackage(from, module, name);
    if (sibling.length) return sibling;
  }
  return [{ kind: 'external', name: dotted.replace(/^node:/, '') }];
}

/** In a monorepo a package's name does not tell its files, but a folder is usually named like its end. */
function inSiblingPackage(from: SourceFile, module: string, name: string): Referent[] {
  const workspace = workspaceOf(from);
  const unscoped = /^(?:@[^/]+\/)?([^/]+)/.exec(module)?.[1] ?? '';
  // For `@acme/agent-core`, such a file is in `core/` or `packages/agent-core/`.
  const isInPackage = ({ relativePath }: SourceFile): boolean => {
    const topFolders = relativePath.split('/').slice(0, 2);
    return topFolders.some((folder) => `-${unscoped}`.endsWith(`-${folder}`));
  };
  const exports = new RegExp(`export (async |abstract )?(function|class|const) ${name.replaceAll('$', '\\$')}\\b`);
  const files = workspace.filesWith(name).filter((file) => isInPackage(file) && exports.test(file.text));
  const paths = files.map(({ path }) => path);
  const file = workspace.file(nearestTo(from, paths) ?? '');
  return file ? referentsOfValues(exported(file, name)) : [];
}

/** The classes that a type annotation names, alone, optional or promised. */
function instancesOfType(type: Node | undefined): Referent[] {
  if (!type || CONTAINER_OR_FUNCTION_TYPE.test(type.text)) return [];
  const referents = type.all('name').flatMap(referentsOf);
  const classes = referents.filter((each): each is Declared => each.kind === 'class');
  return classes.map(({ node }) => ({ kind: 'instance', node }));
}
