// One step backwards: the expressions that an expression is made of.
import { memo, once } from '../memo';
import { symbolsOf } from '../semantic/owner';
import { isGetter } from '../semantic/symbols';
import { iterablesAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import * as shapes from '../syntax/shapes';
import { callOf, entryOf, memberOf, returnsOf } from '../syntax/shapes';
import { argumentsFor, callersOf, partsOfCall } from './calls';
import type { Part, Step } from './trace';
import { isItem, ITEM, withoutItem, writesTo, type Write } from './writes';

const SIZE = /^(length|size)$/;
/** What the model reads of a message or a content block. Ids and times beside it stay in the program. */
export const CONTENT = /^(content|text|parts)$/;

export function partsOf(step: Step): Part[] {
  const { node, path, outline, write, next } = step;
  // What is written to a member of an item is inside it.
  if (outline && write?.kind === 'insert' && !next?.path.length && !write.keys.every(isItem)) return [];
  switch (node.kind) {
    case 'wrapper':
    case 'spread':
      return asParts([node.children[0]]);
    case 'assignment':
      return asParts([shapes.valueOf(node)]);
    case 'ternary':
      return asParts(shapes.ternaryOf(node).branches);
    case 'string':
      return outline || !path.every((key) => isItem(key) || key === 'file') ? [] : partsOfString(step);
    case 'binary': {
      if (node.operator === '&&' || node.operator === 'and') return asParts([node.children[1]]);
      if (node.type === 'comparison_operator' || /^([<>]|[=!]=|in)/.test(node.operator ?? '')) return [];
      const isText = /^[+%]$/.test(node.operator ?? '') && node.children.some(({ kind }) => kind === 'string');
      return asParts(node.children, isText ? { rendered: true } : {});
    }
    case 'list':
      if (/^\d+$/.test(path[0] ?? '') && !node.children.some(({ kind }) => kind === 'spread')) {
        return asParts([node.children[Number(path[0])]], { path: path.slice(1) });
      }
      if (path[0] !== undefined && !isItem(path[0])) return [];
      return node.children.map((item) => ({ node: item, path: item.kind === 'spread' ? path : path.slice(1) }));
    case 'comprehension': {
      const body = node.child('body');
      const items = asParts(body?.kind === 'pair' ? body.children : [body], { path: withoutItem(path) });
      return [
        ...items,
        ...loopedOver(
          step,
          node.children.map((clause) => (clause.type === 'for_in_clause' ? clause.child('right') : undefined)),
        ),
      ];
    }
    case 'object':
      return partsOfObject(step);
    case 'function':
      // A callback stands for what it returns. A tool's function does not: its results come after the prefix.
      return shapes.decoratorsOf(node).some((text) => /tool/i.test(text)) ? [] : asParts(returnsOf(node));
    case 'name':
      return writesTo(node).flatMap((write) => partsOfWrite(step, write));
    case 'member':
    case 'index':
      return partsOfMember(step);
    case 'call': {
      const call = callOf(node);
      if (!call) return [];
      return call.name === 'get' && !symbolsOf(node).callees(node).length
        ? partsOfMember(step)
        : partsOfCall(step, call);
    }
    default:
      return node.type === 'unary_operator' ? asParts(node.children) : [];
  }
}

export function asParts(nodes: (Node | undefined)[], rest?: Partial<Part>): Part[] {
  return nodes.filter((node) => node !== undefined).map((node) => ({ node, ...rest }));
}

/** The lists that decide how many items a whole result has, and in which order. */
export function loopedOver({ path }: Step, lists: (Node | undefined)[]): Part[] {
  return path.length ? [] : asParts(lists, { outline: true });
}

function partsOfString({ node, path }: Step): Part[] {
  const holes = node.children.map((child) =>
    child.kind === 'string' ? child : /substitution|interpolation/.test(child.type) ? child.children[0] : undefined,
  );
  return asParts(holes, { rendered: true, path: path.filter((key) => key === 'file') });
}

function partsOfObject({ node, path, rendered, outline }: Step): Part[] {
  const entries = entriesByChild(node);
  const isMessage = !rendered && entries.some((entry) => entry && CONTENT.test(entry.key));
  return node.children.flatMap((child, index): Part[] => {
    const entry = entries[index];
    if (child.kind === 'spread') return [{ node: child }];
    if (outline && !path.length) return [];
    if (!entry) return asParts([shapes.valueOf(child)], { path: path.slice(1) });
    if (path.length)
      return entry.key === path[0] || path[0] === ITEM ? [{ node: entry.value, path: path.slice(1) }] : [];
    return entry.value.kind === 'function' || (isMessage && !CONTENT.test(entry.key)) ? [] : [{ node: entry.value }];
  });
}

const entriesByChild = once((object: Node) => object.children.map(entryOf));

function partsOfMember(step: Step): Part[] {
  const { node, path } = step;
  const member = memberOf(node);
  const call = callOf(node);
  const fallback = asParts([call?.args[1]]);
  if (!member) {
    const last = node.children.at(-1);
    const key = node.kind === 'index' && last && /^\d+$/.test(last.text) ? last.text : ITEM;
    return [
      ...asParts([call ? call.receiver : node.children[0]], { path: last?.type === 'slice' ? path : [key, ...path] }),
      ...fallback,
    ];
  }
  if (SIZE.test(member.name)) return [];
  const written = [...writesTo(node).flatMap((write) => partsOfWrite(step, write)), ...fallback];
  return shapes.isSelf(member.object) ? written : [...written, { node: member.object, path: [member.name, ...path] }];
}

export function partsOfWrite(step: Step, write: Write): Part[] {
  if (write.kind === 'insert') {
    const shared = Math.min(write.keys.length, step.path.length);
    const matches = (key: string, wanted = ''): boolean =>
      key === wanted || wanted === ITEM || (key === ITEM && (isItem(wanted) || write.keyed));
    if (!write.keys.slice(0, shared).every((key, index) => matches(key, step.path[index]))) return [];
    return [
      { node: write.value, path: step.path.slice(shared), write },
      ...(step.path.length ? [] : loopedOver(step, filledFrom(write))),
    ];
  }
  const path = [...write.path, ...step.path];
  if (write.kind === 'parameter') return argumentsFor(step, write).map((part) => ({ path, write, ...part }));
  if (!write.value) return [];
  if (write.kind === 'element') return [{ node: write.value, path: [ITEM, ...path], write }];
  if (write.value.kind === 'function' && isGetter(write.value)) {
    const call = { node: step.node, callee: step.node, name: '', receiver: undefined, args: [], keywords: [] };
    return asParts(returnsOf(write.value), { frame: { call, fn: write.value, outer: step.frame } });
  }
  const part = { node: write.value, path, write, ...(write.node.closest('function') ? {} : { frame: undefined }) };
  return write.kind === 'append' ? [part, ...loopedOver(step, filledFrom(write))] : [part];
}

/** What the loops run over that repeat a write to a container, also where they call a method such as `register`. */
const filledFrom = memo(({ node, target }: Write): Node[] => {
  const declaration = symbolsOf(target).definitions(target)[0]?.target ?? target;
  const own = iterablesAround(node).filter(({ loop }) => !loop.contains(declaration));
  const fn = node.closest('function');
  const calls = !own.length && fn && !fn.contains(declaration) ? callersOf(fn).slice(0, 12) : [];
  const outer = calls.flatMap((call) => {
    const owner = (call.receiver && symbolsOf(call.node).definitions(call.receiver)[0]?.target) ?? declaration;
    return iterablesAround(call.node).filter(({ loop }) => !loop.contains(owner));
  });
  return [...own, ...outer].map(({ list }) => list);
}, []);
