// The statements and expressions that new code is put together from, in each language.
import { isPython } from '../file';
import { escaped, habitsOf } from '../layout';
import type { SourceFile } from '../tree';
import { writerOf } from '.';

export interface Snippet {
  code: string;
  /** Python's conversion and format, as in an f-string: `!r`, `:%H:%M`. */
  format?: string;
}

/** Fixed text, and the code that fills its holes. */
export type Text = (string | Snippet)[];

export interface FunctionHead {
  name: string;
  parameters: string[];
  isAsync: boolean;
  isMethod: boolean;
  /** The code around it declares what its functions return. */
  isTyped: boolean;
}

export interface Dialect {
  self: string;
  /** What is passed for a parameter that a call leaves out. */
  nothing: string;
  /** An expression for a string. */
  text(parts: Text): string;
  orEmpty(code: string): string;
  joined(list: string, separator: string): string;
  statement(code: string): string;
  push(list: string, item: string): string;
  /** Declares a string or a list of strings that later statements add to. */
  accumulator(name: string, isList: boolean): string;
  last(list: string): string;
  /** The lines that give a variable or a field one of two values, by whether `tested` is a string. */
  assignByType(target: string, tested: string, ifString: string, ifList: string, isNew: boolean): string[];
  /** The lines that open and close a function. The last is empty where indentation closes it. */
  functionLines(head: FunctionHead): [open: string, close: string];
  ifLines(condition: string): [open: string, close: string];
  /** Whether a LangChain message is the user's. */
  isHuman(message: string): string;
  /** What goes around a value to add text to it if it is a string, and `part` if it is a list. */
  dye(text: string, part: string | undefined): [before: string, after: string];
}

export function dialectOf(file: SourceFile): Dialect {
  return isPython(file) ? python(file) : javascript(file);
}

function javascript(file: SourceFile): Dialect {
  const writer = writerOf(file);
  const isTypeScript = writer.language === 'typescript';
  const statement = (code: string): string => (habitsOf(file).hasSemicolons === false ? code : `${code};`);
  return {
    self: 'this',
    nothing: 'undefined',
    text(parts) {
      if (parts.every((part) => typeof part === 'string')) return writer.string(parts.join(''));
      const body = parts.map((part) =>
        typeof part === 'string' ? escaped(part, '`').replaceAll('${', '\\${') : `\${${part.code}}`,
      );
      return `\`${body.join('')}\``;
    },
    orEmpty: (code) => `${code} || ${writer.string('')}`,
    joined: (list, separator) => `${list}.join(${writer.string(separator)})`,
    statement,
    push: (list, item) => statement(`${list}.push(${item})`),
    accumulator(name, isList) {
      if (!isList) return statement(`let ${name} = ${writer.string('')}`);
      return statement(`const ${name}${isTypeScript ? ': string[]' : ''} = []`);
    },
    last: (list) => `${list}[${list}.length - 1]`,
    assignByType: (target, tested, ifString, ifList, isNew) => [
      `${isNew ? 'const ' : ''}${target} =`,
      `${writer.indent}typeof ${tested} === ${writer.string('string')}`,
      `${writer.indent.repeat(2)}? ${ifString}`,
      statement(`${writer.indent.repeat(2)}: ${ifList}`),
    ],
    functionLines({ name, parameters, isAsync, isMethod }) {
      const type = isAsync ? ': Promise<string>' : ': string';
      const keywords = (isAsync ? 'async ' : '') + (isMethod ? '' : 'function ');
      return [`${keywords}${name}(${parameters.join(', ')})${isTypeScript ? type : ''} {`, '}'];
    },
    ifLines: (condition) => [`if (${condition}) {`, '}'],
    // Versions before 0.3.4 have no `getType`.
    isHuman: (message) => `${message}._getType() === ${writer.string('human')}`,
    dye(text, part) {
      const ifList = part ? `Array.isArray(v) ? [...v, ${part}] : v` : 'v';
      const value = `typeof v === 'string' ? v + ${writer.string(text)} : ${ifList}`;
      return [isTypeScript ? `(<T,>(v: T) => (${value}) as T)(` : `((v) => ${value})(`, ')'];
    },
  };
}

function python(file: SourceFile): Dialect {
  const writer = writerOf(file);
  return {
    self: 'self',
    nothing: 'None',
    text: (parts) => pythonText(parts, habitsOf(file).quote ?? '"'),
    orEmpty: (code) => `${code} or ${writer.string('')}`,
    joined: (list, separator) => `${writer.string(separator)}.join(${list})`,
    statement: (code) => code,
    push: (list, item) => `${list}.append(${item})`,
    accumulator: (name, isList) => `${name} = ${isList ? '[]' : writer.string('')}`,
    last: (list) => `${list}[-1]`,
    assignByType: (target, tested, ifString, ifList) => [
      `${target} = (`,
      ...[ifString, `if isinstance(${tested}, str)`, `else ${ifList}`].map((line) => writer.indent + line),
      ')',
    ],
    functionLines({ name, parameters, isAsync, isMethod, isTyped }) {
      const all = isMethod ? ['self', ...parameters] : parameters;
      return [`${isAsync ? 'async ' : ''}def ${name}(${all.join(', ')})${isTyped ? ' -> str' : ''}:`, ''];
    },
    ifLines: (condition) => [`if ${condition}:`, ''],
    isHuman: (message) => `${message}.type == ${writer.string('human')}`,
    dye(text, part) {
      const ifList = part ? `[*v, ${part}] if isinstance(v, list) else v` : 'v';
      return [`(lambda v: v + ${writer.string(text)} if isinstance(v, str) else ${ifList})(`, ')'];
    },
  };
}

/** One f-string if it can be, and otherwise a sum of strings. */
function pythonText(parts: Text, usualQuote: string): string {
  const whole = fString(parts, usualQuote);
  if (whole) return whole;
  const terms: string[] = [];
  let run: Text = [];
  const endRun = (): void => {
    if (run.length) terms.push(fString(run, usualQuote) ?? '');
    run = [];
  };
  for (const part of parts) {
    if (fString([...run, part], usualQuote)) {
      run.push(part);
      continue;
    }
    endRun();
    if (typeof part === 'string' || fString([part], usualQuote)) run.push(part);
    else terms.push(pythonValue(part, usualQuote));
  }
  endRun();
  return terms.join(' + ');
}

function pythonValue({ code, format }: Snippet, quote: string): string {
  if (format) return `${quote}{${format}}${quote}.format(${code})`;
  return /^(["'])[^"']*\1\.join\([^]*\)$/.test(code) ? code : `str(${code})`;
}

/** Before Python 3.12, code in an f-string cannot hold its quotes, a backslash, a comment or a line break. */
function fString(parts: Text, usualQuote: string): string | undefined {
  const codes = parts.filter((part) => typeof part !== 'string');
  const fixed = parts.filter((part) => typeof part === 'string').join('');
  if (codes.some(({ code }) => /[\n\\#]|^\{/.test(code))) return undefined;
  const quotes = [usualQuote, usualQuote === '"' ? "'" : '"'].filter(
    (each) => !codes.some(({ code, format = '' }) => (code + format).includes(each)),
  );
  const quote = quotes.find((each) => !fixed.includes(each)) ?? quotes[0];
  if (!quote) return undefined;
  if (!codes.length) return quote + escaped(fixed, quote) + quote;
  const body = parts.map((part) =>
    typeof part === 'string' ? escaped(part, quote).replace(/[{}]/g, '$&$&') : `{${part.code}${part.format ?? ''}}`,
  );
  return `f${quote}${body.join('')}${quote}`;
}
