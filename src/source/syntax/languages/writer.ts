import type { CodeChange } from '../change';
import type { CallNode, Node, SourceFile } from '../tree';

/** An import of one of the project's files by another. */
export interface LocalImport {
  from: SourceFile;
  module: string;
  to: SourceFile;
}

/** What a sort compares. */
export type Order =
  /** The items themselves. */
  | 'item'
  /** Each item turned into text. */
  | 'as-text'
  /** The attribute `name` of each. */
  | 'name'
  /** The first element of each pair. */
  | 'first'
  /** The value under these keys, such as `['function', 'name']`. */
  | string[]
  /** The keys of an object, which stays one. */
  | 'key'
  /** The keys of a map, whose values are then listed. */
  | 'values';

/** Writes code in the indentation, quotes and module style of one file. */
export interface Writer {
  language: 'python' | 'typescript' | 'javascript';
  indent: string;
  true: string;
  /** A string literal that holds any text as text. */
  string(text: string): string;
  /** A string that keeps its literal type, also in an object that has no declared type. */
  constant(text: string, near: Node): string;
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
  sort(list: Node, order: Order): CodeChange[];
  /** What goes before and after a LangChain runnable to pipe its result into a step. */
  pipe(step: string): [string, string];
  /** A LangChain model that passes an option with each call. */
  bound(model: string, key: string, value: string): string;
  /** Gives a LangChain model's call one option. Undefined where it has an argument for options already. */
  addCallOption(call: CallNode, key: string, value: string): CodeChange[] | undefined;
  /** What goes before and after an object or dict to pass it to a function that takes named options, and a history. */
  withOptions(fn: string, history?: string): [string, string];
  /** Passes a call's named options through a function. In an object, they are the argument at `position`. */
  wrapOptions(call: CallNode, position: number, fn: string, history?: string): CodeChange[] | undefined;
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
