import type { Span } from '../site';
import type { SourceFile } from './file';

/** What a node is, in words that fit both languages. */
export type Kind =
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
    readonly kind: Kind,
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
  closest(wanted: Kind | ((node: Node) => boolean)): Node | undefined {
    let node = this.parent;
    while (node && !(typeof wanted === 'string' ? node.kind === wanted : wanted(node))) node = node.parent;
    return node;
  }

  /** Visits this node and its descendants in source order. Return false to skip a node's children. */
  walk(visit: (node: Node) => boolean | void): void {
    if (visit(this) !== false) for (const child of this.children) child.walk(visit);
  }

  /** This node and its descendants of a kind, in source order. */
  all(kind: Kind): Node[] {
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
