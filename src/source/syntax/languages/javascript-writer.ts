import { dirname, extname } from 'node:path';
import { pathFrom } from '../../../system/paths';
import { applied, insertion, parenthesesFor, replacement, wrapping, type CodeChange } from '../change';
import { escaped, habitsOf, startWithComments } from '../layout';
import { callAround, callOf } from '../shapes';
import type { Node, SourceFile } from '../tree';
import { tsconfigOf } from './tsconfig';
import type { LocalImport, Order, Writer } from './writer';

const BY_KEY = '.sort(([a], [b]) => (a < b ? -1 : 1))';

export function javascriptWriter(file: SourceFile): Writer {
  const { quote = "'", hasSemicolons = true } = habitsOf(file);
  const indent = habitsOf(file).indent || '  ';
  const end = hasSemicolons ? ';' : '';
  const string = (text: string): string => quote + escaped(text, quote) + quote;
  const importLine = (names: string[], module: string): string =>
    isCommonJs(file)
      ? `const { ${names.join(', ')} } = require(${string(module)})${end}`
      : `import { ${names.join(', ')} } from ${string(module)}${end}`;
  return {
    language: isTyped(file) ? 'typescript' : 'javascript',
    indent,
    true: 'true',
    extension: extname(file.path).replace(/x$/, ''),
    gap: '\n\n',
    string,
    constant: (text, near) => string(text) + (isTyped(file) && !hasDeclaredType(near) ? ' as const' : ''),
    name: (name) => name,
    entry: (key, value) => `${key}: ${value}`,
    record: (entries) =>
      `{ ${Object.entries(entries)
        .map(([key, value]) => `${key}: ${value}`)
        .join(', ')} }`,
    access: (object, path) => [object, ...path].join('.'),
    spread: (list) => `...${list}`,
    declaration: (name, value) => `const ${name} = ${value}${end}`,
    unlessAbsent: (value, code) => `${value} && ${code}`,
    ifAny: (list, some, none) =>
      `${list}.length\n${indent}? ${some.replaceAll('\n', `\n${indent}  `)}\n${indent}: ${none}`,
    map: (list, item, value, narrowing) =>
      narrowing
        ? `${list}.flatMap((${item}) => (${narrowing} ? [${value}] : []))`
        : `${list}.map((${item}) => (${value}))`,
    sort,
    pipe: (step) => ['', `.pipe(${step})`],
    bound: (model, key, value) => `${model}.withConfig({ ${key}: ${value} })`,
    addCallOption: ({ args: [messages, options] }, key, value) =>
      messages && !options ? [insertion(file, messages.end, `, { ${key}: ${value} }`)] : undefined,
    withOptions: (fn, history) => [`${fn}(`, history ? `, ${history})` : ')'],
    wrapOptions({ args }, position, fn, history) {
      if (args.some(({ kind }) => kind === 'spread')) return undefined;
      const options = args[position];
      const previous = args[position - 1];
      if (options) return wrapping(options, `${fn}(`, history ? `, ${history})` : ')');
      return previous && [insertion(file, previous.end, `, ${fn}({})`)];
    },
    importLine,
    sortedImports: (lines) => lines,
    moduleName: (path, known) => moduleName(file, path, known),
    canImport: (other) =>
      other.language === file.language && isTyped(other) === isTyped(file) && isCommonJs(other) === isCommonJs(file),
    port(statement, isExported) {
      const declaration = statement.child('declaration') ?? statement;
      if (!isTyped(file) && /^(interface|type_alias)_declaration$/.test(declaration.type)) return '';
      const changes = [
        replacement(
          { ...rangeOf(statement), end: declaration.start },
          isExported && !isCommonJs(file) ? 'export ' : '',
        ),
      ];
      declaration.walk((node) => {
        const type = isTyped(file) ? undefined : typeIn(node);
        if (type) changes.push(replacement(type, ''));
        if (!isTyped(file) && isCastReceiver(node)) changes.push(...withoutParentheses(node));
        const canRequote = node.type === 'string' && !node.text.slice(1, -1).includes(quote);
        if (canRequote) changes.push(replacement(node, quote + node.text.slice(1, -1) + quote));
        return type !== node;
      });
      const start = startWithComments(statement);
      const code = applied(
        statement.file.text.slice(0, statement.end),
        changes.sort((a, b) => a.start - b.start),
      );
      return code
        .slice(start)
        .replace(/^(?: {2})+/gm, (spaces) => indent.repeat(spaces.length / 2))
        .replace(/;$/gm, end);
    },
    exportLines: (names) => (isCommonJs(file) ? names.map((name) => `exports.${name} = ${name}${end}`) : []),
  };
}

function rangeOf({ file, start, end }: Node): Omit<CodeChange, 'text'> {
  return { file, start, end };
}

/** The part of a node that is only for the type checker. */
function typeIn(node: Node): Omit<CodeChange, 'text'> | undefined {
  const [first] = node.children;
  if (/^type_(annotation|arguments|parameters)$/.test(node.type)) return node;
  if (node.parent?.type === 'as_expression' && node !== node.parent.children[0]) return node;
  const second = node.children[1];
  if (node.type === 'as_expression' && first && second)
    return { ...rangeOf(node), start: first.end, end: second.start };
  return node.type === 'optional_parameter' && first
    ? { ...rangeOf(node), start: first.end, end: first.end + 1 }
    : undefined;
}

function isTyped({ path }: SourceFile): boolean {
  return /\.[cm]?tsx?$/i.test(path);
}

function isCommonJs(file: SourceFile): boolean {
  const isModule = file.root.children.some(({ type }) => type === 'import_statement' || type === 'export_statement');
  return !isModule && !/\.m[jt]s$/.test(file.path) && /\brequire\(|\bexports\b/.test(file.text);
}

function hasDeclaredType(near: Node): boolean {
  let outer = near;
  while (outer.parent && /^(object|pair|list)$/.test(outer.parent.kind)) outer = outer.parent;
  return (
    callAround(outer) !== undefined || outer.parent?.child('type') !== undefined || outer.parent?.kind === 'wrapper'
  );
}

function sort(list: Node, order: Order): CodeChange[] {
  const call = callOf(list);
  if (order === 'values' && call) {
    const entries = call.args[0] ? `Object.entries(${call.args[0].text})` : `[...${call.receiver?.text}]`;
    return [replacement(list, `${entries}${BY_KEY}.map(([, value]) => value)`)];
  }
  if (order === 'key') return wrapping(list, 'Object.fromEntries(Object.entries(', `)${BY_KEY})`);
  const [open, close] = parenthesesFor(list);
  const sorting = `.sort(${comparison(order)})`;
  const mayBeAbsent = list.file.text.startsWith('?.', list.end) || (list.kind === 'member' && list.text.includes('?.'));
  if (mayBeAbsent) return wrapping(list, open, `${close}?.slice()${sorting}`);
  // A list that nothing else holds needs no copy.
  const isFresh =
    list.kind === 'list' || /^(map|flatMap|filter|concat|readdir(Sync)?|glob(by)?(Sync)?)$/.test(call?.name ?? '');
  return isFresh ? wrapping(list, open, close + sorting) : wrapping(list, `[...${open}`, `${close}]${sorting}`);
}

function comparison(order: Order): string {
  const keyOf = (item: string): string => {
    if (Array.isArray(order)) return [item, ...order].join('.');
    if (order === 'as-text') return `JSON.stringify(${item})`;
    return order === 'first' ? `${item}[0]` : `${item}.name`;
  };
  return order === 'item' ? '' : `(a, b) => (${keyOf('a')} < ${keyOf('b')} ? -1 : 1)`;
}

/** `(value as Type).member` needs no parentheses once its type is gone. */
function isCastReceiver({ type, children, parent }: Node): boolean {
  return type === 'parenthesized_expression' && children[0]?.type === 'as_expression' && parent?.kind === 'member';
}

function withoutParentheses({ file, start, end }: Node): CodeChange[] {
  return [replacement({ file, start, end: start + 1 }, ''), replacement({ file, start: end - 1, end }, '')];
}

function moduleName(file: SourceFile, path: string, known: LocalImport[]): string {
  const name = pathFrom(dirname(file.path), path).replace(/^(?!\.\.\/)/, './');
  const example = known.find(({ from, to }) => from === file && to.grammar) ?? known.find(({ to }) => to.grammar);
  const ending = example ? /\.[cm]?([jt])sx?$/.exec(example.module)?.[1] : usualEnding(file);
  if (!ending) return name.replace(/\.[jt]sx?$/, '').replace(/\.([cm])ts$/, '.$1js');
  return ending === 't' ? name : name.replace(/\.([cm]?)tsx?$/, '.$1js');
}

/** Whether imports end in `.js`, in `.ts` or in nothing, where no import shows it. */
function usualEnding(file: SourceFile): 'j' | 't' | undefined {
  if (!isTyped(file)) return isCommonJs(file) ? undefined : 'j';
  const { options } = tsconfigOf(file);
  // With no compiler, it is run as it is.
  if (!options || options.allowImportingTsExtensions || options.rewriteRelativeImportExtensions) return 't';
  return /^node(1|2|next)/i.test(options.moduleResolution ?? options.module ?? '') ? 'j' : undefined;
}
