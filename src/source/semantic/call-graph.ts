// Which functions a call may run, and where a function is called. An empty answer means "not known".
import { memo } from '../memo';
import { callOf, classOf, decoratorsOf, isConstructor, nameOf, returnsOf, wrapped } from '../syntax/shapes';
import type { CallNode, Node, SourceFile } from '../syntax/tree';
import { bindingOf } from './scopes';
import { memberDefinitions, referentsOf, type Referent } from './symbols';
import { workspaceOf } from './workspace';

/** A name that more files hold is too common to tell anything without a type. */
const MAX_FILES = 40;
const MAX_OVERRIDES = 8;
const MAX_SAME_NAMED_METHODS = 3;
/** Methods of built-in types and of every other class. */
const COMMON_METHOD =
  /^(get|set|add|has|map|filter|find|join|push|pop|append|extend|insert|update|remove|delete|clear|copy|keys|values|items|entries|sort|slice|split|strip|trim|replace|format|read|write|open|close|send|run|call|create|invoke|stream|parse|then|catch|toString|now|json|text|load|start|stop|next|encode|decode|search|match|test|list|render|execute)$/;
const BEFORE_METHOD = /(\b(def|async|static|public|private|protected|override) |^[ \t]*)$/;

/** The workspace functions that a call may run. For a class, its constructor. */
export const calleesOf = memo((node: Node): Node[] => {
  const call = callOf(node);
  if (!call) return [];
  const referents = referentsOf(call.callee);
  if (referents.length) return referents.flatMap((referent) => functionsOf(referent, call));
  return call.receiver && !COMMON_METHOD.test(call.name) ? methodsNamed(call, MAX_SAME_NAMED_METHODS) : [];
}, []);

/** Whether a call runs code of the workspace, and not that of a dependency or the language. */
export function callsOwnCode(call: Node): boolean {
  return calleesOf(call).length > 0;
}

/** The calls of a function, or of a class or its constructor. Calls in tests count only for a function in a test. */
export const callSitesOf = memo((target: Node): CallNode[] => {
  const owner = target.kind === 'function' && isConstructor(target) ? classOf(target) : undefined;
  const named = owner ?? target;
  const isNamedClass = (referent: Referent): boolean => referent.kind === 'class' && referent.node === named;
  const calls: CallNode[] = [];
  for (const mention of mentionsIn(filesThatMayCall(named), nameOf(named))) {
    const call = callOf(wrapped(mention).parent);
    if (call?.callee !== mention) continue;
    if (calleesOf(call.node).includes(target) || referentsOf(mention).some(isNamedClass)) calls.push(call);
  }
  return calls;
}, []);

/** The names and members, in all files, that are spelled like a function or class or like an import of it. */
export const mentionsOf = memo((target: Node): Node[] => mentionsIn(filesToSearch(target), nameOf(target)), []);

/** This parses none of them. */
export function filesThatMayCall(target: Node): SourceFile[] {
  const name = nameOf(target);
  return filesToSearch(target).filter(({ text }) => mayCall(text, name));
}

/** Whether `mentionsOf` and `callSitesOf` searched every file. They do not for a name that too many files hold. */
export function isSearchedFully(target: Node): boolean {
  const files = workspaceOf(target.file).filesWith(nameOf(target));
  return files.filter((file) => !file.isTest).length <= MAX_FILES;
}

function filesToSearch(target: Node): SourceFile[] {
  if (!isSearchedFully(target) || isPrivate(target)) return [target.file];
  const files = workspaceOf(target.file).filesWith(nameOf(target));
  return files.filter((file) => (!file.isTest || file === target.file) && file.language === target.file.language);
}

function functionsOf(referent: Referent, call: CallNode): Node[] {
  if (referent.kind === 'function') {
    const overrides = isAbstract(referent.node) ? methodsNamed(call, MAX_OVERRIDES) : [];
    return [referent.node, ...overrides];
  }
  if (referent.kind !== 'class') return [];
  const constructors = memberDefinitions(referent, referent.node.file.language.constructorName);
  return constructors.map(({ value }) => value).filter((value) => value !== undefined);
}

/** The methods with a call's name, for a receiver of unknown type. None if more than `most` classes have one. */
function methodsNamed({ name, node }: CallNode, most: number): Node[] {
  const files = workspaceOf(node.file)
    .filesWith(name)
    .filter((file) => !file.isTest);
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
  const isMarked = decoratorsOf(fn).includes('@abstractmethod');
  return (
    classOf(fn) !== undefined &&
    !returnsOf(fn).length &&
    (isMarked || /NotImplemented|not implemented|:\s*(\.\.\.|pass)$/i.test(fn.text))
  );
}
