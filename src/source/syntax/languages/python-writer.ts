import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { insertion, replacement, wrapping, type CodeChange } from '../change';
import { escaped, habitsOf, startWithComments } from '../layout';
import { callAround, callOf } from '../shapes';
import type { CallNode, Node, SourceFile } from '../tree';
import type { LocalImport, Order, Writer } from './writer';

const STANDARD = /^\w+ (collections|contextlib|dataclasses|inspect|itertools|json|re|typing)\b/;
/** That of the files in `templates`. */
const TEMPLATE_INDENT = '    ';

export function pythonWriter(file: SourceFile): Writer {
  const { quote = '"' } = habitsOf(file);
  const indent = habitsOf(file).indent || '    ';
  const string = (text: string): string => quote + escaped(text, quote) + quote;
  const entry = (key: string, value: string): string => `${string(key)}: ${value}`;
  const access = (object: string, path: string[]): string => object + path.map((key) => `[${string(key)}]`).join('');
  const sortKey = (order: Order): string => {
    if (Array.isArray(order)) return `, key=lambda tool: ${access('tool', order)}`;
    if (order === 'name') return ', key=lambda item: item.name';
    if (order === 'first') return ', key=lambda item: item[0]';
    return order === 'as-text' ? ', key=str' : '';
  };
  return {
    language: 'python',
    indent,
    true: 'True',
    extension: '.py',
    gap: '\n\n\n',
    string,
    constant: string,
    name: (name) => (/^[A-Z]/.test(name) ? name : name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)),
    entry,
    record: (entries) =>
      `{${Object.entries(entries)
        .map(([key, value]) => entry(key, value))
        .join(', ')}}`,
    access,
    spread: (list) => `*${list}`,
    declaration: (name, value) => `${name} = ${value}`,
    unlessAbsent: (value, code) => `${value} and ${code}`,
    ifAny: (list, some, none) => `${some} if ${list} else ${none}`,
    map: (list, item, value) => `[${value} for ${item} in ${list}]`,
    sort: (list, order) => sort(list, order, sortKey(order)),
    pipe: (step) => ['', ` | ${step}`],
    bound: (model, key, value) => `${model}.bind(${key}=${value})`,
    addCallOption({ node }, key, value) {
      const last = node.child('arguments')?.children.at(-1);
      return last && [insertion(file, last.end, `, ${key}=${value}`)];
    },
    withOptions: (fn, history) => [`${fn}(${history ? `${history}, ` : ''}**`, ')'],
    wrapOptions: (call, _position, fn, history) => wrapKeywords(call, fn, history),
    importLine: (names, module) => `from ${module} import ${names.join(', ')}`,
    sortedImports(lines) {
      // `import a` comes before `from a import b`.
      const sorted = lines.toSorted((a, b) => b.charCodeAt(0) - a.charCodeAt(0) || (a < b ? -1 : 1));
      const others = sorted.filter((line) => !STANDARD.test(line));
      return [...sorted.filter((line) => STANDARD.test(line)), ...(others.length ? ['', ...others] : [])];
    },
    moduleName: (path, known) => moduleName(file, path, known),
    canImport: (other) => other.language === file.language,
    port(statement) {
      const code = statement.file.text.slice(startWithComments(statement), statement.end);
      return code.replace(new RegExp(`^(?:${TEMPLATE_INDENT})+`, 'gm'), (spaces) =>
        indent.repeat(spaces.length / TEMPLATE_INDENT.length),
      );
    },
    exportLines: () => [],
  };
}

function sort(list: Node, order: Order, key: string): CodeChange[] {
  const receiver = callOf(list)?.receiver;
  if (order === 'values' && receiver) {
    return [replacement(list, `[value for _, value in sorted(${receiver.text}.items())]`)];
  }
  if (list.field === 'arguments') return wrapping(list, '(sorted', ')');
  const around = callAround(list);
  if (around?.callee.text !== 'list') return wrapping(list, 'sorted(', `${key})`);
  return [replacement(around.callee, 'sorted'), insertion(list.file, list.end, key)];
}

function wrapKeywords({ node }: CallNode, fn: string, history: string | undefined): CodeChange[] | undefined {
  const { file } = node;
  const list = node.child('arguments');
  if (list?.type !== 'argument_list') return undefined;
  const first = list.children.find(({ kind, type }) => kind === 'pair' || type === 'dictionary_splat');
  const last = list.children.at(-1);
  if (!first || !last) return [insertion(file, last?.end ?? list.start + 1, `${last ? ', ' : ''}**${fn}()`)];
  const lead = history ? `${history},` : '';
  const opensLine = first === list.children[0] && file.text.slice(list.start, first.start).includes('\n');
  if (opensLine) return [insertion(file, list.start + 1, `**${fn}(${lead}`), insertion(file, list.end - 1, ')')];
  return [insertion(file, first.start, `**${fn}(${lead && `${lead} `}`), insertion(file, last.end, ')')];
}

/** The imports that work today tell whether the file is part of a package, and which folder is on the search path. */
function moduleName(file: SourceFile, path: string, known: LocalImport[]): string | undefined {
  const folder = dirname(file.path);
  const dottedFrom = (root: string): string | undefined => {
    const steps = relative(root, path).replace(/\.py$/, '').split(sep);
    return steps.every((step) => /^\w+$/.test(step)) ? steps.join('.') : undefined;
  };
  const example = known.find(({ from }) => from === file) ?? known[0];
  if (example && !example.module.startsWith('.')) {
    const { to, module } = example;
    const depth = module.split('.').length - (basename(to.path) === '__init__.py' ? 0 : 1);
    return dottedFrom(resolve(dirname(to.path), '../'.repeat(depth)));
  }
  const isScript = /^if __name__ ==/m.test(file.text) && basename(file.path) !== '__main__.py';
  if (!example && (isScript || !existsSync(join(folder, '__init__.py')))) return dottedFrom(folder);
  const ups = relative(folder, path)
    .split(sep)
    .filter((step) => step === '..').length;
  const root = resolve(folder, '../'.repeat(ups));
  const dotted = !ups || existsSync(join(root, '__init__.py')) ? dottedFrom(root) : undefined;
  return dotted && '.'.repeat(ups + 1) + dotted;
}
