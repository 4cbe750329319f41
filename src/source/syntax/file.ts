import { basename } from 'node:path';
import type { Span } from '../site';
import { javascript } from './languages/javascript';
import type { Language, Writer } from './languages/language';
import { python } from './languages/python';
import type { Node } from './node';
import type { Grammar, Parse, Tree } from './parser';

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.[cm]?ts$/i, 'typescript'],
  [/\.(tsx|jsx|[cm]?js)$/i, 'tsx'],
  [/\.py$/i, 'python'],
];
const TEMPLATE =
  /\.(md|mdx|markdown|txt|j2|jinja2?|njk|hbs|handlebars|mustache|liquid|ejs|tmpl|tpl|template|prompty?|ya?ml|toml|xml)$/i;
const TEST = /(^|\/)(tests?|__tests__|__mocks__|e2e)\/|[._](test|spec)\.\w+$|(^|\/)(test_[^/]*|conftest)\.py$/;
const GENERATED = /\.d\.[cm]?ts$|[.-](min|bundle)\.[cm]?js$|[.-]lock\.ya?ml$/i;

export function isSupported(path: string): boolean {
  return !GENERATED.test(path) && (TEMPLATE.test(path) || GRAMMARS.some(([pattern]) => pattern.test(path)));
}

/** Whether a path from a capture names a file. It may have been recorded in another checkout, or on another machine. */
export function isSameFile({ path, relativePath }: SourceFile, recorded: string): boolean {
  return recorded === path || recorded.replaceAll('\\', '/').endsWith(`/${relativePath}`);
}

/** One version of a file. It never changes, so whatever is derived from it alone can be kept with it. */
export class SourceFile {
  /** Undefined for a prompt template. */
  readonly grammar: Grammar | undefined;
  readonly language: Language;
  readonly isTest: boolean;
  private parsed: Tree | undefined;
  private lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    /** From the workspace root, with forward slashes. */
    readonly relativePath: string,
    readonly text: string,
    private readonly parse: Parse,
  ) {
    this.grammar = GRAMMARS.find(([pattern]) => pattern.test(path))?.[1];
    this.language = this.grammar === 'python' ? python : javascript;
    this.isTest = TEST.test(relativePath);
  }

  /** Parsed on first use: most files never are. Only for code. */
  get tree(): Tree {
    return (this.parsed ??= this.parse(this, this.grammar ?? 'tsx'));
  }

  get root(): Node {
    return this.tree.root;
  }

  get writer(): Writer {
    return this.language.writerFor(this);
  }

  get isExample(): boolean {
    return /(^|\/)(examples?|demos?|docs?|samples?|benchmarks?|evals?|fixtures)\//.test(this.relativePath);
  }

  /** The same file with other text, which the workspace does not learn of: for checking an edit. */
  withText(text: string): SourceFile {
    return new SourceFile(this.path, this.relativePath, text, this.parse);
  }

  /** Another file, of any language, that belongs to no workspace. */
  other(path: string, text: string): SourceFile {
    return new SourceFile(path, basename(path), text, this.parse);
  }

  span(start: number, end: number): Span {
    return { file: this.path, start, end, line: this.lineOf(start) };
  }

  /** Counts from 1. */
  lineOf(offset: number): number {
    const starts = (this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
    let [low, high] = [0, starts.length];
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
