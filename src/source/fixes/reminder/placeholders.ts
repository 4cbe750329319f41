// Finds the template whose placeholder a value fills: `format`, `%`, `replace`, `render` and their like.
import { basename } from 'node:path';
import type { SourceFile } from '../../syntax/file';
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import * as shapes from '../../syntax/shapes';
import { callAround, callOf, callOn, unwrap } from '../../syntax/shapes';
import { constantOf, HOLE, wholeString } from '../../syntax/strings';
import { refuse } from '../../edit/refusal';
import { firstStep, follow } from '../trace/forward';
import { lettersOf, proseOf, type Letter, type Prose, type Value } from './prose';
import { withBlockAround } from './template-blocks';

/** A call, or a `%`, that fills placeholders. */
interface Filling {
  node: Node;
  /** Matches each placeholder and each escape in the template. */
  pattern: RegExp;
  valueFor(match: RegExpExecArray, position: number): Value | undefined;
  /** A word that the template's file holds. */
  word?: string | undefined;
}

const NAMED = /\{\{\s*(\w+)\s*\}\}|\$?\{(\w+)\}|\$(\w+)/g;
const FORMAT = /\{\{|\}\}|\{(\w*)([!:][^{}]*)?\}/g;
const PERCENT = /%%|%(?:\((\w+)\))?[sd]/g;

export function filledProse(node: Node): Prose | undefined {
  const filling = fillingBy(node);
  if (!filling) return undefined;
  const fills = (letters: Letter[]): boolean => letters.some(({ value }) => value?.node === node);
  const read = (expression: Node): Letter[] => filled(lettersOf(expression), filling);
  const files = filling.word ? node.file.workspace.filesWith(filling.word) : [node.file];
  const literals = [...new Set(files.flatMap((file) => file.root.all('string')).map(wholeString))].filter(
    (literal) => /[{%$]/.test(literal.text) || literal.text.includes(filling.word ?? '{'),
  );
  const candidates = literals.filter((literal) => !literal.file.isTest && !isKey(literal) && fills(read(literal)));
  const templates = candidates.filter((literal) => fillersOf(literal, filling).has(filling.node));
  if (templates.length > 1) refuse('Several templates hold this placeholder.');
  if (templates[0]) {
    if (fillersOf(templates[0], filling).size > 1) refuse('The template is also filled by other code.');
    const prose = proseOf(templates[0], read);
    return { ...prose, letters: withBlockAround(prose.letters, node) };
  }
  for (const file of node.file.workspace.files()) {
    if (file.grammar || !filling.word || !file.text.includes(filling.word) || file.path.endsWith('.toml')) continue;
    const names = namesOf(file);
    const fillers = new Set(names.flatMap((name) => [...fillersOf(name, filling)]));
    const texts = fillers.has(filling.node) ? textsOfFile(file).map((each) => filled(each, filling)) : [];
    const [letters, more] = texts.filter(fills);
    if (!letters) continue;
    if (fillers.size > 1 || more) refuse('The template is also filled by other code.');
    return { letters: withBlockAround(letters, node), origin: filling.node, standsAlone: true };
  }
  return undefined;
}

function fillingBy(node: Node): Filling | undefined {
  const parent = node.parent;
  const entry = shapes.entryOf(node.type === 'shorthand_property_identifier' || !parent ? node : parent);
  const isEntry = entry?.value === node;
  const argument = isEntry && entry.node.parent?.kind === 'object' ? entry.node.parent : node;
  const operand = parent?.type === 'tuple' ? parent : argument;
  if (node.file.python && operand.field === 'right' && operand.parent?.operator === '%') {
    const args = operand.type === 'tuple' ? operand.children : [operand];
    const valueFor = (match: RegExpExecArray, position: number): Value | undefined =>
      match[1] ? entryValue(shapes.entriesOf(operand), match[1], '') : args[position] && valueAt(args[position]);
    return { node: operand.parent, pattern: PERCENT, valueFor };
  }
  const call = callAround(argument.kind === 'object' ? passedAs(argument) : argument);
  if (!call || parent?.kind === 'wrapper') return undefined;
  if (/^replace(All)?$/.test(call.name)) return call.args[1] === node ? replacing(call) : undefined;
  const entries = argument === node ? shapes.optionsOf(call) : shapes.entriesOf(argument);
  if (isEntry && /^(system|instructions|content|text|description|messages)$/.test(entry.key) && call.name !== 'format')
    return undefined;
  const word = isEntry ? entry.key : undefined;
  if (call.name === 'format' || (word && /^(a?invoke|a?stream|format_\w+|formatMessages|partial)$/.test(call.name))) {
    const valueFor = (match: RegExpExecArray, position: number): Value | undefined =>
      match[1]
        ? entryValue(entries, match[1], match[2] ?? '')
        : call.args[position] && valueAt(call.args[position], match[2]);
    return { node: call.node, pattern: FORMAT, valueFor, word };
  }
  if (!word || !/render|substitute|fill|interpolate|template|compile/i.test(call.name)) return undefined;
  const valueFor = (match: RegExpExecArray): Value | undefined =>
    entryValue(entries, match[1] ?? match[2] ?? match[3]!, '');
  return { node: call.node, pattern: NAMED, valueFor, word };
}

/** An object, or the one use of the variable that holds it, as in `format(**values)`. */
function passedAs(object: Node): Node {
  const target = object.parent?.kind === 'assignment' ? shapes.targetOf(object.parent) : undefined;
  const [use, another] = (target && bindingOf(target)?.references) ?? [];
  const passed = use && !another ? use : object;
  return passed.parent?.kind === 'spread' ? passed.parent : passed;
}

/** All the replacements of one chain, since a sentence may hold several placeholders. */
function replacing(call: shapes.Call): Filling | undefined {
  const isReplace = (each: shapes.Call | undefined): each is shapes.Call => /^replace(All)?$/.test(each?.name ?? '');
  let last = call;
  for (let next = callOn(last.node); isReplace(next); next = callOn(last.node)) last = next;
  const values = new Map<string, Value>();
  for (let each = callOf(last.node); isReplace(each); each = callOf(each.receiver)) {
    const [search, value] = each.args;
    const text = search && searchedText(search);
    if (text && value && value.kind !== 'function') values.set(text, { node: value, format: '', filler: each.node });
  }
  const word = /\w+/.exec(searchedText(call.args[0]!) ?? '')?.[0];
  if (!word) return undefined;
  const pattern = new RegExp([...values.keys()].map((text) => text.replace(/[^\w\s]/g, '\\$&')).join('|'), 'g');
  return { node: call.node, pattern, valueFor: (match) => values.get(match[0]), word };
}

function searchedText(search: Node): string | undefined {
  if (search.type !== 'regex') return constantOf(search);
  const source = search.child('pattern')?.text ?? '';
  return /^(\\\W|[\w{}<>%@ ])+$/.test(source) ? source.replace(/\\(\W)/g, '$1') : undefined;
}

function entryValue(entries: shapes.Entry[], key: string, format: string): Value | undefined {
  const entry = entries.find((each) => each.key === key);
  return entry && { node: entry.value, format, filler: entry.node };
}

function valueAt(node: Node, format = ''): Value {
  return { node, format, filler: node };
}

/** Turns each placeholder into one letter. One that nothing here fills has no value, and so cannot be moved. */
function filled(letters: Letter[], filling: Filling): Letter[] {
  const text = letters.map(({ char }) => char).join('');
  const result: Letter[] = [];
  let [from, position] = [0, 0];
  for (const match of text.matchAll(filling.pattern)) {
    const [first, last] = [letters[match.index]!, letters[match.index + match[0].length - 1]!];
    if (!first.source || !last.source || first.leaf !== last.leaf) continue;
    const source = { ...first.source, end: last.source.end };
    const isEscape = /^(\{\{|\}\}|%%)$/.test(match[0]);
    const value = isEscape ? undefined : filling.valueFor(match, match[1] ? -1 : position++);
    result.push(
      ...letters.slice(from, match.index),
      isEscape ? { ...first, source } : { ...first, char: HOLE, value, source },
    );
    from = match.index + match[0].length;
  }
  return result.concat(letters.slice(from));
}

/** The calls of the same kind as `filling` that a template reaches. */
function fillersOf(template: Node, filling: Filling): Set<Node> {
  const name = callOf(filling.node)?.name;
  const found = new Set<Node>();
  follow(firstStep(template), ({ node }) => {
    const call = /^(format|replace)/.test(name ?? '') ? callOn(node) : (callOn(node) ?? callAround(node));
    const user = name ? call?.node : node.parent?.operator === '%' && node.field === 'left' && node.parent;
    if (!user || callOf(user)?.name !== name) return true;
    const isEarlierInChain =
      user !== filling.node &&
      (filling.node.contains(user) ||
        (/^replace/.test(name ?? '') && callOf(user)?.args[0]?.text !== callOf(filling.node)?.args[0]?.text));
    if (!isEarlierInChain) found.add(user);
    return isEarlierInChain;
  });
  return found;
}

/** The string that `replace` looks for holds the placeholder too. */
function isKey(literal: Node): boolean {
  return (
    literal.field === 'key' ||
    (/^replace/.test(callAround(literal)?.name ?? '') && callAround(literal)!.args[0] === literal)
  );
}

/** The literals that name a template file. */
function namesOf(file: SourceFile): Node[] {
  const name = basename(file.path);
  return file.workspace
    .filesWith(/[\p{L}_][\p{L}\d_]*/u.exec(name)?.[0] ?? '')
    .flatMap((each) => (each.isTest || !each.text.includes(name) ? [] : each.root.all('string')))
    .filter((literal) => {
      const path = constantOf(unwrap(literal))?.replace(/^(\.{1,2}\/)+/, '');
      return (
        path !== undefined && path.endsWith(name) && `/${file.relativePath}`.endsWith(`/${path.replace(/^\//, '')}`)
      );
    });
}

/** The whole file or, in YAML, each block of lines under a `|`, where no edit can upset the structure. */
function textsOfFile(file: SourceFile): Letter[][] {
  const block = /(?<=^([ \t]*)\S.*: *[|>][+-]?\r?\n)(?:\1[ \t]+.*(?:\r?\n|$)|\r?\n)+/gm;
  return Array.from(file.text.matchAll(/\.ya?ml$/.test(file.path) ? block : /[^]+/g), (text) =>
    Array.from(text[0].matchAll(/\r\n|[^]/g), ({ 0: char, index }) => ({
      char: char.at(-1)!,
      source: { file, start: text.index + index, end: text.index + index + char.length },
    })),
  );
}
