// What decides whether, and how often, a node runs within its function.
import { callAround, ternaryOf } from './shapes';
import type { Node } from './tree';

/** The loops around a node within its function, innermost first. */
export function loopsAround(node: Node): Node[] {
  const loops: Node[] = [];
  for (let inner = node; inner.parent && inner.parent.kind !== 'function'; inner = inner.parent) {
    if (inner.parent.kind === 'loop' && inner.field === 'body') loops.push(inner.parent);
  }
  return loops;
}

/** The lists that the `for` loops and `forEach` calls around a node run over. */
export function iterablesAround(node: Node): { loop: Node; list: Node }[] {
  const loops = loopsAround(node).flatMap((loop) => {
    const list = loop.child('right');
    return list ? [{ loop, list }] : [];
  });
  const fn = node.closest('function');
  const call = fn && callAround(fn);
  return call?.receiver && call.name === 'forEach' ? [...loops, { loop: call.node, list: call.receiver }] : loops;
}

/** The conditions of the `if` statements before a node that leave its block early. */
export function guardsBefore(node: Node): Node[] {
  const guards: Node[] = [];
  for (let inner = node; inner.parent && inner.parent.kind !== 'function'; inner = inner.parent) {
    for (const sibling of inner.parent.children) {
      if (sibling === inner) break;
      const body = sibling.type === 'if_statement' ? sibling.child('consequence') : undefined;
      const last = body?.type.endsWith('block') ? body.children.at(-1) : body;
      if (/^(return|continue|break)_statement$/.test(last?.type ?? ''))
        guards.push(sibling.child('condition') ?? sibling);
    }
  }
  return guards;
}

/** The conditions around a node within its function, innermost first. A `switch` or `match` gives its subject. */
export function conditionsAround(node: Node): Node[] {
  const conditions: Node[] = [];
  for (let inner = node; inner.parent && inner.parent.kind !== 'function'; inner = inner.parent) {
    const condition = conditionOf(inner.parent);
    if (condition && condition !== inner) conditions.push(condition);
  }
  return conditions;
}

export function conditionOf(node: Node): Node | undefined {
  if (node.kind === 'ternary') return ternaryOf(node).condition;
  if (node.operator === '&&' || node.operator === 'and') return node.children[0];
  if (node.type === 'switch_statement') return node.child('value');
  return node.child('condition') ?? node.child('subject');
}

/** Whether a write can run before a read. Only within one function does the order of lines tell. */
export function canPrecede(write: Node, read: Node): boolean {
  if (write.file !== read.file || write.closest('function') !== read.closest('function')) return true;
  return write.end <= read.start || loopsAround(write).some((loop) => loop.contains(read));
}
