import type { CallNode, Node } from '../syntax/tree';
import type { Precision } from './precision';
import type { VariableWrite } from './writes';

/** One expression whose value, or a part of it, reaches the place where the trace began. */
export interface FlowStep {
  node: Node;
  /** The members that are picked from it on the way, with `ITEM` for one item of a list. Empty when all of it is used. */
  path: string[];
  /** The calls that were entered to get here, so that a parameter leads back to the right argument. */
  frame: CallFrame | undefined;
  /** One step nearer to the start. */
  next: FlowStep | undefined;
  /** The write that carries this value to `next`. */
  write: VariableWrite | undefined;
  /** Only the number and order of its items matter, as for a list that a loop runs over. Their insides are not followed. */
  outline: boolean;
  /** It becomes text on the way. */
  rendered: boolean;
  /** It is sorted on the way. */
  sorted: boolean;
  /** How much of a clock would be left of it after the formatting on the way. */
  precision: Precision;
}

export interface CallFrame {
  call: CallNode;
  fn: Node;
  outer: CallFrame | undefined;
}

/** What differs between a step and one of its parts. */
export type Contribution = Pick<FlowStep, 'node'> &
  Partial<Pick<FlowStep, 'path' | 'frame' | 'write' | 'rendered' | 'outline'>>;

/** In a path: the value is the name of a file, and it is that file's text which goes on. */
export const FILE_NAME = 'file';

/** The keys of a message or a content block that the model reads. Ids and times beside them stay in the program. */
export const CONTENT = /^(content|text|parts)$/;

export function asParts(nodes: (Node | undefined)[], rest?: Partial<Contribution>): Contribution[] {
  return nodes.filter((node) => node !== undefined).map((node) => ({ node, ...rest }));
}

/** The lists that decide how many items a whole result has, and in which order. */
export function loopedOver({ path }: FlowStep, lists: (Node | undefined)[]): Contribution[] {
  return path.length ? [] : asParts(lists, { outline: true });
}
