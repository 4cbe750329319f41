import type { Journal } from '../base/journal';
import type { Content } from '../model/block';
import type { Contents } from '../model/prefixes';

/** A stretch of one layer in which no two stored prompts part. A layer begins with an empty one, under a string key. */
export interface Edge<S> {
  /** What its parent knows it by: its first content, or the key of its layer. */
  key: Content | string;
  /** Its layer up to its end. */
  contents: Contents;
  /** What the last request to pass through it left. */
  state: S | undefined;
  newest: Edge<S> | undefined;
  /** Its children but the newest. Most edges have one child at most, and need no map. */
  others: Map<Content | string, Edge<S>> | undefined;
  /** The sibling before it. */
  older: Edge<S> | undefined;
}

/** An edge on the way of a prompt, with the position of its first block. */
export interface Leg<S> {
  edge: Edge<S>;
  parent: Edge<S>;
  from: number;
}

/** The layers of a prompt, each after the key of whatever else the cache tells it apart by. */
export type Keyed = { key: string; contents: Contents }[];

/** A radix tree of prompts. Entering one costs a step for each point where another prompt parts from it. */
export class PromptTree<S> {
  private root: Edge<S> | undefined;

  constructor(private readonly journal: Journal) {}

  /** Gives the edges that make up a prompt, and the last position that the tree held before. */
  enter(layers: Keyed): { legs: Leg<S>[]; known: number } {
    const legs: Leg<S>[] = [];
    let edge = this.root;
    let offset = 0;
    let known = 0;
    for (const { key, contents } of layers) {
      this.root ??= edgeOf('', contents.take(0));
      edge ??= this.root;
      edge = this.layerStart(edge, key, contents);
      while (edge.contents.length < contents.length) {
        const depth: number = edge.contents.length;
        const next = contents.at(depth) as Content;
        const found: Edge<S> | undefined = childOf(edge, next);
        if (!found && depth && !edge.newest) {
          this.journal.set(edge, 'contents', contents);
          break;
        }
        let child: Edge<S> | undefined = found;
        if (child) known = offset + this.cut(child, contents);
        else child = this.add(edge, next, contents);
        legs.push({ edge: child, parent: edge, from: offset + depth + 1 });
        edge = child;
      }
      offset += contents.length;
    }
    return { legs, known };
  }

  private layerStart(parent: Edge<S>, key: string, contents: Contents): Edge<S> {
    const found = childOf(parent, key);
    if (found) return found;
    return this.add(parent, key, contents.take(0));
  }

  private add(parent: Edge<S>, key: Content | string, contents: Contents): Edge<S> {
    const edge = edgeOf<S>(key, contents);
    edge.older = parent.newest;
    if (edge.older) {
      const others = parent.others ?? new Map<Content | string, Edge<S>>();
      this.journal.set(parent, 'others', others);
      this.journal.put(others, edge.older.key, edge.older);
    }
    this.journal.set(parent, 'newest', edge);
    return edge;
  }

  /** Ends an edge where some contents part from it, and gives its length then. */
  private cut(edge: Edge<S>, contents: Contents): number {
    const shared = edge.contents.sharedLength(contents);
    if (shared === edge.contents.length) return shared;
    const rest = { ...edge, key: edge.contents.at(shared) as Content, older: undefined };
    this.journal.set(edge, 'contents', contents.take(shared));
    this.journal.set(edge, 'others', undefined);
    this.journal.set(edge, 'newest', rest);
    return shared;
  }
}

function childOf<S>({ newest, others }: Edge<S>, key: Content | string): Edge<S> | undefined {
  return newest?.key === key ? newest : others?.get(key);
}

function edgeOf<S>(key: Content | string, contents: Contents): Edge<S> {
  return { key, contents, state: undefined, newest: undefined, others: undefined, older: undefined };
}
