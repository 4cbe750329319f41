import type { Journal } from '../base/journal';
import type { Content } from '../model/block';
import type { Contents } from '../model/prefixes';

/** A stretch of one layer in which no two stored prompts part. A layer begins with an empty one, under a string key. */
export interface Edge<S> {
  /** Its layer up to its end. */
  contents: Contents;
  /** What the last request to pass through it left. */
  state: S | undefined;
  children: Map<Content | string, Edge<S>> | undefined;
  /** Its newest child, and the sibling before it. */
  newest: Edge<S> | undefined;
  older: Edge<S> | undefined;
}

/** An edge on the way of a prompt, with the position of its first block. */
export interface Leg<S> {
  edge: Edge<S>;
  parent: Edge<S>;
  from: number;
}

/** The layers of a prompt, each after the key of whatever else the cache tells it apart by. */
export type Keyed = [key: string, contents: Contents][];

/** A radix tree of prompts. Entering one costs a step for each point where another prompt parts from it. */
export class PromptTree<S> {
  private root: Edge<S> | undefined;

  constructor(private readonly journal: Journal) {}

  /** Gives the edges that make up a prompt, and the last position that the tree held before. */
  enter(layers: Keyed): { legs: Leg<S>[]; known: number } {
    const legs: Leg<S>[] = [];
    let edge = this.root;
    let [offset, known] = [0, 0];
    for (const [key, contents] of layers) {
      edge ??= this.root = edgeOf(contents.take(0));
      edge = edge.children?.get(key) ?? this.add(edge, key, contents.take(0));
      while (edge.contents.length < contents.length) {
        const depth: number = edge.contents.length;
        const next = contents.at(depth) as Content;
        const found: Edge<S> | undefined = edge.children?.get(next);
        if (!found && depth && !edge.children) {
          this.journal.set(edge, 'contents', contents);
          break;
        }
        if (found) known = offset + this.cut(found, contents);
        const child: Edge<S> = found ?? this.add(edge, next, contents);
        legs.push({ edge: child, parent: edge, from: offset + depth + 1 });
        edge = child;
      }
      offset += contents.length;
    }
    return { legs, known };
  }

  private add(parent: Edge<S>, key: Content | string, contents: Contents): Edge<S> {
    const edge = edgeOf<S>(contents);
    edge.older = parent.newest;
    if (!parent.children) this.journal.set(parent, 'children', new Map());
    this.journal.put(parent.children ?? new Map(), key, edge);
    this.journal.set(parent, 'newest', edge);
    return edge;
  }

  /** Ends an edge where some contents part from it, and gives its length then. */
  private cut(edge: Edge<S>, contents: Contents): number {
    const shared = edge.contents.sharedLength(contents);
    if (shared === edge.contents.length) return shared;
    const rest = { ...edge, older: undefined };
    this.journal.set(edge, 'contents', contents.take(shared));
    this.journal.set(edge, 'children', new Map([[rest.contents.at(shared) as Content, rest]]));
    this.journal.set(edge, 'newest', rest);
    return shared;
  }
}

function edgeOf<S>(contents: Contents): Edge<S> {
  return { contents, state: undefined, children: undefined, newest: undefined, older: undefined };
}
