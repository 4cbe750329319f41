// A file, its nodes and its language, which all refer to each other.
import { basename } from 'node:path';
import type { Span } from '../site';
import { EXAMPLE, grammarOf, TEST, type Grammar } from './file';
import { WordFilter, type Word } from './word-filter';

/** What a node is, in words that fit both languages. */
export type NodeKind =
  | 'name'
  | 'member'
  | 'index'
  | 'call'
  | 'string'
  | 'object'
  | 'pair'
  | 'list'
  | 'spread'
  | 'comprehension'
  | 'binary'
  | 'ternary'
  | 'wrapper'
  | 'assignment'
  | 'function'
  | 'class'
  | 'return'
  | 'loop'
  | 'other';

export const NO_CHILDREN: Node[] = [];

/** A named tree-sitter node, copied out of WebAssembly memory so that the garbage collector owns it. */
export class Node {
  /** Named children, without comments. */
  children: Node[] = NO_CHILDREN;
  /** The operator of an expression or assignment, or the keyword of a declaration. */
  operator: string | undefined = undefined;

  constructor(
    readonly file: SourceFile,
    readonly parent: Node | undefined,
    /** The grammar's name for it. */
    readonly type: string,
    readonly kind: NodeKind,
    /** The grammar's name for its role in the parent. */
    readonly field: string | null,
    readonly start: number,
    readonly end: number,
  ) {}

  get text(): string {
    return this.file.text.slice(this.start, this.end);
  }

  get span(): Span {
    return this.file.span(this.start, this.end);
  }

  child(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  contains(other: Node): boolean {
    return other.file === this.file && other.start >= this.start && other.end <= this.end;
  }

  /** The nearest ancestor of a kind, or that passes a test. */
  closest(wanted: NodeKind | ((node: Node) => boolean)): Node | undefined {
    let node = this.parent;
    while (node && !(typeof wanted === 'string' ? node.kind === wanted : wanted(node))) node = node.parent;
    return node;
  }

  /** Visits this node and its descendants in source order. Return false to skip a node's children. */
  walk(visit: (node: Node) => boolean | void): void {
    if (visit(this) !== false) for (const child of this.children) child.walk(visit);
  }

  /** This node and its descendants of a kind, in source order. */
  all(kind: NodeKind): Node[] {
    const found: Node[] = [];
    this.walk((node) => {
      if (node.kind === kind) found.push(node);
    });
    return found;
  }

  /** The smallest node at or below this one that covers a range. */
  at(start: number, end = start + 1): Node {
    return this.children.find((child) => child.start <= start && child.end >= end)?.at(start, end) ?? this;
  }
}

export interface Tree {
  root: Node;
  comments: Node[];
  /** Where the text does not fit the grammar. */
  errors: { start: number; end: number }[];
}

export interface Syntax {
  parse(file: SourceFile, grammar: Grammar): Tree;
  languageOf(grammar: Grammar | undefined): Language;
}

/** One version of a file. It never changes, so whatever is derived from it alone can be kept with it. */
export class SourceFile {
  /** Undefined for a prompt template. */
  readonly grammar: Grammar | undefined;
  readonly language: Language;
  readonly isTest: boolean;
  readonly isExample: boolean;
  private parsed: Tree | undefined;
  private words: WordFilter | undefined;
  private lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    /** From the workspace root, with forward slashes. */
    readonly relativePath: string,
    readonly text: string,
    private readonly syntax: Syntax,
  ) {
    this.grammar = grammarOf(path);
    this.language = syntax.languageOf(this.grammar);
    this.isTest = TEST.test(relativePath);
    this.isExample = EXAMPLE.test(relativePath);
  }

  /** Parsed on first use: most files never are. Only for code. */
  get tree(): Tree {
    return (this.parsed ??= this.syntax.parse(this, this.grammar ?? 'tsx'));
  }

  get root(): Node {
    return this.tree.root;
  }

  /** Whether this is code that holds a word, as a name or inside a string. It is not parsed for that. */
  holds(word: Word): boolean {
    if (!this.grammar) return false;
    this.words ??= new WordFilter(this.text);
    return this.words.has(word);
  }

  /** The same file with other text, which the workspace does not learn of: for checking an edit. */
  withText(text: string): SourceFile {
    return new SourceFile(this.path, this.relativePath, text, this.syntax);
  }

  /** Another file, of any language, that belongs to no workspace. */
  other(path: string, text: string): SourceFile {
    return new SourceFile(path, basename(path), text, this.syntax);
  }

  span(start: number, end: number): Span {
    return { file: this.path, start, end, line: this.lineOf(start) };
  }

  /** Counts from 1. */
  lineOf(offset: number): number {
    const starts = (this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
    let low = 0;
    let high = starts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** The nodes that are exactly this word: names, member names and keys. */
  occurrences(word: string): Node[] {
    const nodes: Node[] = [];
    for (let at = this.text.indexOf(word); word && at >= 0; at = this.text.indexOf(word, at + word.length)) {
      if (/\w/.test(this.text.charAt(at - 1) + this.text.charAt(at + word.length))) continue;
      const node = this.root.at(at, at + word.length);
      if (node.end - node.start === word.length) nodes.push(node);
    }
    return nodes;
  }
}

export interface CallNode {
  node: Node;
  callee: Node;
  /** The last name of the callee: `create` in `client.messages.create(…)`. */
  name: string;
  receiver: Node | undefined;
  /** Positional arguments, spreads included. */
  args: Node[];
  /** Python's keyword arguments. */
  keywords: ObjectEntry[];
}

/** A key with its value: in an object or dict, or a keyword argument. */
export interface ObjectEntry {
  node: Node;
  key: string;
  value: Node;
}

/** What differs between the languages, for reading. */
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
  joinOf(list: Node): CallNode | undefined;
  /** The local names that an import statement binds. */
  importsIn(statement: Node): [Node, Import][];
  /** The module that an import or a re-export names. */
  moduleIn(statement: Node): string | undefined;
  pathOf(from: SourceFile, module: string): ModulePath | undefined;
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
