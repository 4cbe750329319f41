import { unwrap } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { definitionsOf } from './symbols';

/** The expression itself, or the one value of the constant that it names. */
export function literalOf(node: Node): Node {
  const [only, another] = definitionsOf(node);
  return unwrap(only?.kind === 'value' && only.value && !only.path.length && !another ? only.value : node);
}
