import { unwrap } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { symbolsOf } from './symbols';

/** The expression itself, or the one value of the constant that it names. */
export function literalOf(node: Node): Node {
  const [only, another] = symbolsOf(node).definitions(node);
  return unwrap(only?.kind === 'value' && only.value && !only.path.length && !another ? only.value : node);
}
