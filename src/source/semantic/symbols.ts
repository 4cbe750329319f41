import { once } from '../../core/base/memoise';
import { memo } from '../memo';
import * as shapes from '../syntax/shapes';
import { callOf, classOf, isConstructor, memberOf, nameOf, returnsOf, unwrap } from '../syntax/shapes';
import type { CallNode, Import, Node, SourceFile } from '../syntax/tree';
import { basesOf, membersOf } from './classes';
import { exported, followImport } from './exports';
import { nearestTo, resolveModule } from './imports';
import { bindingOf, type Definition } from './scopes';
import { workspaceOf, type Workspace } from './workspace';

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

/** A name that more files hold is too common to tell anything without a type. */
const MAX_FILES = 40;
const MAX_OVERRIDES = 8;
/** Methods of built-in types and of every other class. */
const COMMON_METHOD =
  /^(get|set|add|has|map|filter|find|join|push|pop|append|extend|insert|update|remove|delete|clear|copy|keys|values|items|entries|sort|slice|split|strip|trim|replace|format|read|write|open|close|send|run|call|create|invoke|stream|parse|then|catch|toString|now|json|text|load|start|stop|next|encode|decode|search|match|test|list|render|execute)$/;

const BEFORE_METHOD = /(\b(def|async|static|public|private|protected|override) |^[ \t]*)$/;
/** So many meanings of one expression are followed. */
const MAX_REFERENTS = 8;
const MAX_BASE_CLASSES = 8;
const MAX_SAME_NAMED_METHODS = 3;
/**
 * `list[Agent]`, `Agent[]`, `() => Agent` or `{ agent: Agent }`: the value is no instance of the class that it names.
 */
const CONTAINER_OR_FUNCTION_TYPE = /\b(list|dict|set|Map|Array|Record|Sequence|Callable|type)[[<]|\[\]|=>|\{/i;

const symbolsIn = once((workspace: Workspace) => new Symbols(workspace));

export function symbolsOf({ file }: Node): Symbols {
  return symbolsIn(workspaceOf(file));
}

/** Names to their definitions and functions to their calls, across files. Empty answers mean "not known". */
export class Symbols {
  constructor(private readonly workspace: Workspace) {}

  /** Where a name or a member gets its values. Imports are followed, unless they lead out of the workspace. */
  readonly definitions = memo((wrapped: Node): Definition[] => {
    const node = unwrap(wrapped);
    const member = memberOf(node);
    if (member) return this.referents(member.object).flatMap((owner) => this.members(owner, member.name));
    if (node.kind !== 'name') return [];
    const local = bindingOf(node)?.definitions;
    if (!local) return node.file.language.hasPackages ? exported(node.file, node.text) : [];
    const isImported = local.some(({ kind }) => kind === 'import');
    return isImported ? local.flatMap((definition) => followImport(definition)) : local;
  }, []);

  readonly referents = memo((node: Node): Referent[] => this.findReferents(unwrap(node)).slice(0, MAX_REFERENTS), []);

  /** The workspace functions that a call may run. For a class, its constructor. */
  readonly callees = memo((node: Node): Node[] => {
    const call = callOf(node);
    if (!call) return [];
    const referents = this.referents(call.callee);
    if (!referents.length) return call.receiver && !COMMON_METHOD.test(call.name) ? this.methodsNamed(call) : [];
    return referents.flatMap((referent) => {
      if (referent.kind === 'function')
        return [referent.node, ...(isAbstract(referent.node) ? this.methodsNamed(call, MAX_OVERRIDES) : [])];
      if (referent.kind !== 'class') return [];
      return this.members(referent, referent.node.file.language.constructorName).flatMap(({ value }) => value ?? []);
    });
  }, []);

  /** The calls of a function, or of a class or its constructor. Calls in tests count only for a function in a test. */
  readonly callSites = memo((target: Node): CallNode[] => {
    const named = (target.kind === 'function' && isConstructor(target) && classOf(target)) || target;
    const name = nameOf(named);
    const files = this.filesToSearch(named).filter(({ text }) => mayCall(text, name));
    return mentionsIn(files, name).flatMap((mention) => {
      const call = callOf(shapes.wrapped(mention).parent);
      if (!call || call.callee !== mention) return [];
      const isTarget = (referent: Referent): boolean => referent.kind === 'class' && referent.node === named;
      return this.callees(call.node).includes(target) || this.referents(mention).some(isTarget) ? [call] : [];
    });
  }, []);

  /** The names and members, in all files, that are spelled like a function or class or like an import of it. */
  readonly mentions = memo((target: Node): Node[] => mentionsIn(this.filesToSearch(target), nameOf(target)), []);

  /** In how many files a function may be called. This parses none of them. */
  countFilesThatMayCall(target: Node): number {
    const name = nameOf(target);
    return this.filesToSearch(target).filter(({ text }) => mayCall(text, name)).length;
  }

  /** Whether `mentions` and `callSites` searched every file. They do not for a name that too many files hold. */
  isSearchedFully(target: Node): boolean {
    return this.workspace.filesWith(nameOf(target)).filter((file) => !file.isTest).length <= MAX_FILES;
  }

  /** The dotted name of something from a dependency or the language, whatever it was imported as. */
  externalName(node: Node): string | undefined {
    return this.referents(node).find((referent) => referent.kind === 'external')?.name;
  }

  members(owner: Referent, name: string, depth = 0): Definition[] {
    if (owner.kind === 'module') return exported(owner.file, name);
    if (owner.kind === 'external' || owner.kind === 'function') return [];
    if (owner.kind === 'object') {
      const entries = shapes.entriesOf(owner.node).filter(({ key }) => key === name);
      return entries.map(({ node, value }) => ({ kind: 'value', target: node, node, value, path: [] }));
    }
    const own = membersOf(owner.node).definitions.get(name);
    if (own || depth > MAX_BASE_CLASSES) return own ?? [];
    return this.bases(owner.node).flatMap((base) => this.members(base, name, depth + 1));
  }

  private filesToSearch(target: Node): SourceFile[] {
    if (!this.isSearchedFully(target) || isPrivate(target)) return [target.file];
    return this.workspace
      .filesWith(nameOf(target))
      .filter((file) => (!file.isTest || file === target.file) && file.language === target.file.language);
  }

  private bases(owner: Node): Referent[] {
    return basesOf(owner).flatMap((base) => this.referents(base));
  }

  private findReferents(node: Node): Referent[] {
    if (node.kind === 'function' || node.kind === 'class' || node.kind === 'object') return [{ kind: node.kind, node }];
    if (node.kind === 'ternary') return shapes.ternaryOf(node).branches.flatMap((branch) => this.referents(branch));
    if (node.kind === 'binary') {
      return /^(\?\?|\|\||or)$/.test(node.operator ?? '') ? node.children.flatMap((side) => this.referents(side)) : [];
    }
    if (shapes.isSelf(node) || node.type === 'super' || (node.kind === 'call' && nameOf(node) === 'super')) {
      const owner = node.closest('class');
      if (!owner) return [];
      return shapes.isSelf(node) ? [{ kind: 'instance', node: owner }] : this.bases(owner);
    }
    if (node.kind === 'call') return this.resultsOf(node);
    const definitions = this.definitions(node);
    if (definitions.length)
      return definitions.slice(0, MAX_REFERENTS).flatMap((definition) => this.referentsOf(definition));
    if (node.kind === 'name') return [{ kind: 'external', name: node.text }];
    const member = memberOf(node);
    if (!member) return [];
    return this.referents(member.object).flatMap((owner): Referent[] => {
      if (owner.kind === 'external') return [{ kind: 'external', name: `${owner.name}.${member.name}` }];
      const file = owner.kind === 'module' && resolveModule(owner.file, `.${member.name}`);
      return file && file.language.hasPackages ? [{ kind: 'module', file }] : [];
    });
  }

  private resultsOf(call: Node): Referent[] {
    return (call.children[0] ? this.referents(call.children[0]) : []).flatMap((callee): Referent[] => {
      if (callee.kind === 'class') return [{ kind: 'instance', node: callee.node }];
      if (callee.kind === 'instance' && call.children[0]?.text === 'cls') return [callee];
      return callee.kind === 'function' ? this.returnedBy(callee.node) : [];
    });
  }

  private returnedBy(fn: Node): Referent[] {
    const declared = this.instancesOf(fn.child('return_type'));
    return declared.length ? declared : returnsOf(fn).flatMap((value) => this.referents(value));
  }

  private referentsOf(definition: Definition): Referent[] {
    const { kind, value, path } = definition;
    if (definition.import) return this.moduleOf(definition, definition.import);
    const declared = path.length ? [] : this.instancesOf(definition.type);
    if (declared.length || !value || kind === 'element' || kind === 'append') return declared;
    if (value.kind === 'function' && isGetter(value)) return this.returnedBy(value);
    return path.reduce(
      (owners, key) =>
        owners
          .flatMap((owner) => this.members(owner, key))
          .map(({ value }) => value)
          .filter((member) => member !== undefined)
          .flatMap((member) => this.referents(member)),
      this.referents(value),
    );
  }

  private moduleOf({ node, target }: Definition, { module, name }: Import): Referent[] {
    const whole = name === '*' || name === 'default';
    const submodule = module.endsWith('.') ? module + name : `${module}.${name}`;
    const file = (whole || node.file.language.hasPackages) && resolveModule(node.file, whole ? module : submodule);
    if (file) return [{ kind: 'module', file }];
    const sibling = whole || node.file.language.hasPackages ? [] : this.inSiblingPackage(target.file, module, name);
    if (sibling.length) return sibling;
    return [{ kind: 'external', name: (whole ? module : submodule).replace(/^node:/, '') }];
  }

  /** In a monorepo a package's name does not tell its files, but a folder is usually named like its end. */
  private inSiblingPackage(from: SourceFile, module: string, name: string): Referent[] {
    const last = /^(?:@[^/]+\/)?([^/]+)/.exec(module)?.[1] ?? '';
    const inPackage = ({ relativePath }: SourceFile): boolean =>
      relativePath
        .split('/')
        .slice(0, 2)
        .some((folder) => `-${last}`.endsWith(`-${folder}`));
    const exports = new RegExp(`export (async |abstract )?(function|class|const) ${name.replaceAll('$', '\\$')}\\b`);
    const files = this.workspace.filesWith(name).filter((file) => inPackage(file) && exports.test(file.text));
    const file = this.workspace.file(
      nearestTo(
        from,
        files.map(({ path }) => path),
      ) ?? '',
    );
    if (!file) return [];
    return exported(file, name)
      .map(({ value }) => value)
      .filter((value) => value !== undefined)
      .flatMap((value) => this.referents(value));
  }

  /** The classes that a type annotation names, alone, optional or promised. */
  private instancesOf(type: Node | undefined): Referent[] {
    if (!type || CONTAINER_OR_FUNCTION_TYPE.test(type.text)) return [];
    return type
      .all('name')
      .flatMap((name) => this.referents(name))
      .filter((each): each is Declared => each.kind === 'class')
      .map(({ node }): Referent => ({ kind: 'instance', node }));
  }

  /** The methods with a call's name, for a receiver of unknown type. None if more than `most` classes have one. */
  private methodsNamed({ name, node }: CallNode, most = MAX_SAME_NAMED_METHODS): Node[] {
    const files = this.workspace.filesWith(name).filter((file) => !file.isTest);
    if (files.length > MAX_FILES) return [];
    const methods = files
      .filter((file) => file.language === node.file.language && mayDefine(file.text, name))
      .flatMap((file) => file.occurrences(name))
      .filter(({ field }) => field === 'name')
      .map(({ parent }) => parent)
      .filter((parent): parent is Node => parent?.kind === 'function')
      .filter((fn) => (fn.type === 'method_definition' || classOf(fn)) && !isAbstract(fn));
    return methods.length <= most ? methods : [];
  }
}

function mentionsIn(files: SourceFile[], name: string): Node[] {
  return files.flatMap((file) => file.occurrences(name)).flatMap(expressionsAt);
}

/** Whether a text calls a name, or gives it another. */
function mayCall(text: string, name: string): boolean {
  return ['(', '<', ' (', '?.(', '!(', '`', ' as '].some((next) => text.includes(name + next));
}

/** Whether a line of a text starts like the definition of a method. */
function mayDefine(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + name.length)) {
    const before = text.slice(text.lastIndexOf('\n', at) + 1, at);
    if (BEFORE_METHOD.test(before) && /[(<]/.test(text.charAt(at + name.length))) return true;
  }
  return false;
}

/** A method that TypeScript lets no other file call. */
function isPrivate(fn: Node): boolean {
  return fn.type === 'method_definition' && fn.text.startsWith('private ');
}

/** The expressions that a word stands in: itself, the member that it names, or the uses of its alias. */
export function expressionsAt(word: Node): Node[] {
  const { parent } = word;
  const alias = (parent?.type === 'dotted_name' ? parent.parent : parent)?.child('alias');
  if (alias && alias !== word) return bindingOf(alias)?.references ?? [];
  if (parent?.kind === 'string' && parent.parent?.kind === 'index') return [parent.parent];
  return parent?.kind === 'member' && word.field !== 'object' ? [parent] : [word];
}

/** A method that only stands for those of its subclasses. */
function isAbstract(fn: Node): boolean {
  const isMarked = shapes.decoratorsOf(fn).includes('@abstractmethod');
  return (
    classOf(fn) !== undefined &&
    !returnsOf(fn).length &&
    (isMarked || /NotImplemented|not implemented|:\s*(\.\.\.|pass)$/i.test(fn.text))
  );
}

export function isGetter(fn: Node): boolean {
  const beforeName = fn.file.text.slice(fn.start, fn.child('name')?.start ?? fn.start);
  return /\bget\s/.test(beforeName) || shapes.decoratorsOf(fn).some((decorator) => /property$/.test(decorator));
}

export function callSitesOf(target: Node): CallNode[] {
  return symbolsOf(target).callSites(target);
}

export function calleesOf(call: Node): Node[] {
  return symbolsOf(call).callees(call);
}

export function definitionsOf(node: Node): Definition[] {
  return symbolsOf(node).definitions(node);
}

export function referentsOf(node: Node): Referent[] {
  return symbolsOf(node).referents(node);
}
