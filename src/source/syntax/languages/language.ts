// All that differs between the languages. Code outside this folder asks a language, and never which one it is.
import type { Change } from '../change';
import type { SourceFile } from '../file';
import type { Node } from '../node';
import type { Call } from '../shapes';

export interface Language {
  /** The extensions that a module name leaves out, with those of a folder's own module. */
  moduleEndings: string[];
  constructorName: string;
  /** What goes before a comment that runs to the end of its line. */
  comment: string;
  /** The position of the condition among the three parts of a conditional expression. */
  conditionIndex: number;
  hasBlockScope: boolean;
  /** `format` and `%` fill the placeholders of a string. */
  hasFormatStrings: boolean;
  /** Modules are found on a search path, and are members of their package. */
  hasPackages: boolean;
  /** The order of a set differs from one process to the next. */
  hasUnorderedSets: boolean;
  /** A call that reads files gives a promise, unless its name ends in `Sync`. */
  hasAsyncFiles: boolean;
  evaluatesDefaultsOnce: boolean;
  /** `\d` in a string keeps its backslash. */
  keepsUnknownEscapes: boolean;
  isSelf(node: Node): boolean;
  bodyOf(string: Node): StringBody;
  /** The call that joins a list into a string. */
  joinOf(list: Node): Call | undefined;
  /** The local names that an import statement binds. */
  importsIn(statement: Node): [Node, Import][];
  /** The module that an import or a re-export names. */
  moduleIn(statement: Node): string | undefined;
  pathOf(from: SourceFile, module: string): ModulePath | undefined;
  writerFor(file: SourceFile): Writer;
}

export interface StringBody {
  /** Between the quotes. */
  start: number;
  end: number;
  isRaw: boolean;
  /** `{{` stands for one brace. */
  doublesBraces: boolean;
}

export interface Import {
  /** As written: `./prompt.js`, `..tools.registry`, `uuid`. */
  module: string;
  /** The exported name, `default`, or `*` for the module itself. */
  name: string;
}

/** Where a module may be, without its ending. */
export interface ModulePath {
  absolute: string[];
  /** The end of its path, where the start depends on how the program is run. */
  tail?: string;
}

/** An import of one of the project's files by another. */
export interface LocalImport {
  from: SourceFile;
  module: string;
  to: SourceFile;
}

/**
 * What a sort compares: the items, their `name`, their first element, their whole text or the keys that lead to their
 * name. `key` sorts an object by its keys, and `values` reads the values of a map in that order.
 */
export type Order = 'item' | 'name' | 'first' | 'text' | string[] | 'key' | 'values';

/** Writes code in the indentation, quotes and module style of one file. */
export interface Writer {
  language: 'python' | 'typescript' | 'javascript';
  indent: string;
  true: string;
  /** A string literal that holds any text as text. */
  string(text: string): string;
  /** A string that keeps its literal type, also in an object that has no declared type. */
  constant(text: string, near: Node): string;
  /** A string with holes. Even parts are text, and odd parts are code. Undefined if some code cannot stand in one. */
  template(parts: string[]): string | undefined;
  /** A name in camel case, in the language's usual case. */
  name(camelCase: string): string;
  entry(key: string, value: string): string;
  /** An object or dict on one line. The values are code. */
  record(entries: Record<string, string>): string;
  access(object: string, path: string[]): string;
  spread(list: string): string;
  declaration(name: string, value: string): string;
  /** Some code, or the value itself where that is empty or absent. */
  unlessAbsent(value: string, code: string): string;
  /** One of two values, by whether a list has items. The first may span lines. */
  ifAny(list: string, some: string, none: string): string;
  /** A list with a value for each item. `narrowing` is a test that a type checker needs before the value is read. */
  map(list: string, item: string, value: string, narrowing?: string): string;
  /** Sorts a copy, by code point: a locale's order differs between machines. */
  sort(list: Node, order: Order): Change[];
  /** What goes before and after a LangChain runnable to pipe its result into a step. */
  pipe(step: string): [string, string];
  /** A LangChain model that passes an option with each call. */
  bound(model: string, key: string, value: string): string;
  /** Gives a LangChain model's call one option. Undefined where it has an argument for options already. */
  addCallOption(call: Call, key: string, value: string): Change[] | undefined;
  /** What goes before and after an object or dict to pass it to a function that takes named options, and a history. */
  withOptions(fn: string, history?: string): [string, string];
  /** Passes a call's named options through a function. In an object, they are the argument at `position`. */
  wrapOptions(call: Call, position: number, fn: string, history?: string): Change[] | undefined;
  importLine(names: string[], module: string): string;
  /** Import lines in their usual order. An empty line parts two groups. */
  sortedImports(lines: string[]): string[];
  /** The name under which this file can import another. `known` are the imports from and of this file. */
  moduleName(path: string, known: LocalImport[]): string | undefined;
  /** The extension of a new module that this file can import. */
  extension: string;
  /** Whether this file can import from another, as far as their languages and module styles go. */
  canImport(other: SourceFile): boolean;
  /** The code of a template's statement, as this file would write it. */
  port(statement: Node, isExported: boolean): string;
  /** The lines that end a module with these exports. */
  exportLines(names: string[]): string[];
  /** Between two top-level definitions. */
  gap: string;
}
