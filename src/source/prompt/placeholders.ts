// Placeholders in plain strings and template files, and the code that fills them.
import { basename } from 'node:path';
import { memoised, once } from '../../core/base/memoise';
import { trace } from '../flow/trace';
import { mentionsOf } from '../semantic/call-graph';
import { definitionsOf } from '../semantic/symbols';
import { workspaceOf } from '../semantic/workspace';
import type { CodeRange } from '../syntax/change';
import {
  callAround,
  callOn,
  callWithEntry,
  entryOf,
  isInImport,
  nameOf,
  targetOf,
  unwrap,
  valueOf,
  wrapped,
} from '../syntax/shapes';
import { constantOf, isStringText } from '../syntax/strings';
import type { CallNode, Node, SourceFile } from '../syntax/tree';
import { words } from '../syntax/words';

export interface Placeholder {
  /** Within the text that was searched. */
  start: number;
  end: number;
  /** The variable that it shows, then the members picked from it. Empty for `{}` and `%s`. */
  names: string[];
}

/** A string literal, or a whole template file. */
export interface PromptTemplate {
  file: SourceFile;
  literal: Node | undefined;
}

/** Each captures the variable that it shows, if there is one. At one place, the first that fits wins. */
const PLACEHOLDER_FORMS = [
  // `{% for task in tasks %}`, and any other Jinja statement
  /\{%-?\s*for\s[^%]{1,80}?\sin\s+([\w.]+)[^%]{0,200}%\}/,
  /\{%[^%]{0,200}%\}/,
  // `{{ user.name }}` or `{{#each tasks}}`, and any other expression in double braces
  /\{\{\{?[-~]?\s*(?:#each\s+|#(?!if\b|unless\b))?([#/^>]?\s?[\w.]+)[^{}]{0,200}\}\}\}?/,
  /\{\{-? [^{}]{1,200} -?\}\}/,
  // `<%= name %>`
  /<%[=-]\s*([\w.]+)[^%]{0,200}%>/,
  // `{}`, `{name}`, `${name}` or `{now:%H}`
  /\$?\{([\w.]*)(?:\[[^\]]{0,40}\])?(?:![rs])?(?::[^{}"'\n]{0,40})?\}/,
  // `%(name)s` or `%s`
  /%\((\w+)\)[sd]|%[sd]\b/,
  // `$name`, `__NAME__`, `[[name]]`, `<<name>>` or `%NAME%`
  /\$([A-Za-z_]\w+)|\b(__[A-Z][A-Z_]{1,60}__)\b|\[\[(\w+)\]\]|<<(\w+)>>|%([A-Z_]{3,})%/,
];
const PLACEHOLDER = new RegExp(PLACEHOLDER_FORMS.map(({ source }) => source).join('|'), 'g');
const RENDERS =
  /\b(format|render|substitute|populate|fill|interpolate|partial|template|compile|invoke|ainvoke|prompt)\b/;

const RUNS_CHAIN = /\.(a?invoke|a?stream|partial)\(\s*(\{|\w+=)/;

const MAX_CANDIDATES = 200;
const MAX_FILES = 60;
const MAX_STEPS_TO_TEMPLATE = 150;
const MAX_UNLINKED_FILLERS = 3;
/** What may stand around a name in the first argument of `replace`, as in `/\{\{\s*name\s*\}\}/g`. */
const LONGEST_DELIMITERS = 24;

export function placeholdersIn(text: string): Placeholder[] {
  return Array.from(text.matchAll(PLACEHOLDER), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
    names: (match.slice(1).find(Boolean) ?? '').split('.').filter((name) => /^[A-Za-z_]/.test(name)),
  }));
}

/** The expressions that may fill a named placeholder, likeliest first. `mustBeLinked` allows no guess from the name alone. */
export function fillersOf(template: PromptTemplate, name: string, mustBeLinked = false): Node[] {
  const isTied = (file: SourceFile): boolean => file === template.file || mentions(file, template);
  const files = workspaceOf(template.file)
    .filesWith(name)
    .filter((file) => !file.isTest || file === template.file);
  const mayFill = (file: SourceFile): boolean =>
    files.length <= MAX_FILES && (!mustBeLinked || RUNS_CHAIN.test(file.text));
  const searched = files.filter((file) => isTied(file) || mayFill(file));
  const passed = searched.flatMap((file) => valuesPassedAs(name, file)).slice(0, MAX_CANDIDATES);
  const valuesOf = (some: PassedValue[]): Node[] => some.map(({ value }) => value);

  // Best is a call that is seen to be given this very template.
  const linked = passed.filter(
    ({ call, value }) => call && (renders(call) || mentions(value.file, template)) && uses(call, template),
  );
  if (linked.length || mustBeLinked) return valuesOf(linked);
  // Next is a call that renders some template, unless that is known to be another.
  const rendered = passed.filter(({ call }) => call && renders(call) && !templatesOf(call).length);
  if (rendered.length) return valuesOf(rendered);
  // Then any value of that name in a file that names the template.
  const others = passed.filter(({ call }) => !call || !renders(call));
  const beside = others.filter(({ value }) => isTied(value.file));
  if (beside.length) return valuesOf(beside);
  // A name of several words that few calls fill in is unlikely to be another template's.
  const isDistinctive = words(name).includes(' ') && others.length <= MAX_UNLINKED_FILLERS;
  return isDistinctive ? valuesOf(others) : [];
}

function renders({ name }: CallNode): boolean {
  return RENDERS.test(words(name)) || name.startsWith('replace');
}

/** The placeholders, in any string or template but tests and docs, that a value is passed under the name of. */
export function placeholdersFor(value: Node): CodeRange[] {
  const key = entryOf(value.parent?.kind === 'pair' ? value.parent : value)?.key;
  const files = key ? workspaceOf(value.file).files() : [];
  const isAlike = ({ isTest, isExample }: SourceFile): boolean => !isTest && isExample === value.file.isExample;
  return files.filter(isAlike).flatMap((file) => placeholdersNamed(file)(key ?? ''));
}

const placeholdersNamed = once((file: SourceFile) =>
  memoised((key): CodeRange[] => {
    if (!file.text.includes(key) || /(readme|changelog|agents|claude)\.md$/i.test(file.path)) return [];
    // In code, `{name}` may as well be an object or the hole of an f-string.
    const isInText = ({ start, end }: Placeholder): boolean => !file.grammar || isStringText(file.root.at(start, end));
    const named = placeholdersIn(file.text).filter(({ names }) => names[0] === key);
    return named.filter(isInText).map(({ start, end }) => ({ file, start, end }));
  }),
);

/** What fills the nth `{}` or `%s` of a literal, where it is formatted in place or through a constant. */
export function positionalFillersOf(literal: Node, position: number): Node[] {
  return [literal, ...usesOfConstant(literal)].flatMap((use) => {
    const { parent } = wrapped(use);
    const right = parent?.operator === '%' && parent.children[1] ? unwrap(parent.children[1]) : undefined;
    const around = callAround(use);
    const args = around?.name === 'format' && around.args[0] === use ? around.args.slice(1) : callOn(use)?.args;
    let values = args;
    if (right) values = right.kind === 'list' ? right.children : [right];
    return values?.[position] ?? [];
  });
}

/** Where the constant that holds a literal is read, in any file. */
export function usesOfConstant(literal: Node): Node[] {
  const assignment = literal.closest(({ kind }) => kind === 'assignment' || kind === 'function' || kind === 'object');
  const target = assignment?.kind === 'assignment' ? targetOf(assignment) : undefined;
  if (!target) return [];
  const mentions = mentionsOf(target).slice(0, MAX_CANDIDATES);
  const readsConstant = (use: Node): boolean => definitionsOf(use).some(({ node }) => node === assignment);
  return mentions.filter((use) => use !== target && !isInImport(use) && readsConstant(use));
}

/** The literals with placeholders, and the template files, that a call renders. */
export function templatesOf(call: CallNode): PromptTemplate[] {
  const first = call.args[0]?.kind === 'object' || /^replace/.test(call.name) ? [] : call.args.slice(0, 1);
  return [call.receiver ?? call.callee, ...first].flatMap(templatesFrom);
}

export function templatesFrom(source: Node): PromptTemplate[] {
  const literals = trace(source, MAX_STEPS_TO_TEMPLATE).filter(({ node }) => node.kind === 'string');
  return literals.flatMap(({ node }): PromptTemplate[] => {
    const fileName = /([\w-]+)(\.\w+)+$/.exec(constantOf(node) ?? '');
    if (!fileName) return placeholdersIn(node.text).length ? [{ file: node.file, literal: node }] : [];
    const workspace = workspaceOf(node.file);
    const paths = workspace.pathsNamed(fileName[1] ?? '').filter((path) => basename(path) === fileName[0]);
    return paths.flatMap((path) => workspace.file(path) ?? []).map((file) => ({ file, literal: undefined }));
  });
}

function uses(call: CallNode, { file, literal }: PromptTemplate): boolean {
  return templatesOf(call).some(
    (each) => each.file === file && (!literal || (each.literal && literal.contains(each.literal))),
  );
}

function mentions(file: SourceFile, template: PromptTemplate): boolean {
  const owner = template.literal?.closest('assignment');
  const name = owner ? nameOf(targetOf(owner) ?? owner) : basename(template.file.path);
  return name !== '' && file.text.includes(name);
}

interface PassedValue {
  value: Node;
  call: CallNode | undefined;
}

function valuesPassedAs(name: string, file: SourceFile): PassedValue[] {
  const found: PassedValue[] = [];
  for (let at = file.text.indexOf(name); at >= 0; at = file.text.indexOf(name, at + name.length)) {
    const word = file.root.at(at, at + name.length);
    const key = word.parent?.kind === 'string' || word.parent?.type === 'regex' ? word.parent : word;
    const passed = valuePassedAt(key, name);
    if (passed) found.push(passed);
  }
  return found;
}

/** For `name=value`, `{ name: value }`, `replace('{name}', value)` and `values['name'] = value`. */
function valuePassedAt(key: Node, name: string): PassedValue | undefined {
  const { parent } = key;
  const entry = entryOf(key) ?? (parent && key.field !== 'value' ? entryOf(parent) : undefined);
  if (entry?.key === name) return { value: entry.value, call: callWithEntry(entry) };

  const call = callAround(key);
  const [pattern, value] = call?.name.startsWith('replace') ? call.args : [];
  if (pattern === key && value && key.text.length < name.length + LONGEST_DELIMITERS) return { value, call };

  const isAssignedKey = parent?.kind === 'index' && parent.field === 'left' && nameOf(parent) === name;
  const assigned = isAssignedKey && parent.parent ? valueOf(parent.parent) : undefined;
  return assigned && { value: assigned, call: undefined };
}
