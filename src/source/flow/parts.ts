// One step backwards: the expressions that an expression is made of.
import { once } from '../../core/base/memoise';
import { callsOwnCode } from '../semantic/call-graph';
import * as shapes from '../syntax/shapes';
import { callOf, entryOf, memberOf, returnsOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { partsOfCall, partsOfWrite } from './calls';
import { asParts, CONTENT, FILE_NAME, loopedOver, type Contribution, type FlowStep } from './step';
import { isItem, ITEM, withoutItem, writesTo } from './writes';

const SIZE = /^(length|size)$/;
const COMPARISON_OPERATOR = /^([<>]|[=!]=|in)/;

/** The expressions that a step's value is directly made of. */
export function partsOf(step: FlowStep): Contribution[] {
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
      return outline || !path.every((key) => isItem(key) || key === FILE_NAME) ? [] : partsOfString(step);
    case 'binary': {
      if (node.operator === '&&' || node.operator === 'and') return asParts([node.children[1]]);
      if (node.type === 'comparison_operator' || COMPARISON_OPERATOR.test(node.operator ?? '')) return [];
      const isText = /^[+%]$/.test(node.operator ?? '') && node.children.some(({ kind }) => kind === 'string');
      return asParts(node.children, isText ? { rendered: true } : {});
    }
    case 'list':
      return partsOfList(step);
    case 'comprehension':
      return partsOfComprehension(step);
    case 'object':
      return partsOfObject(step);
    case 'function':
      // A callback stands for what it returns. A tool's function does not: its results come after the prefix.
      return isTool(step) ? [] : asParts(returnsOf(node));
    case 'name':
      return writesTo(node).flatMap((write) => partsOfWrite(step, write));
    case 'member':
    case 'index':
      return partsOfMember(step);
    case 'call': {
      const call = callOf(node);
      if (!call) return [];
      return call.name === 'get' && !callsOwnCode(node) ? partsOfMember(step) : partsOfCall(step, call);
    }
    default:
      return node.type === 'unary_operator' ? asParts(node.children) : [];
  }
}

/** A function that is marked as a tool, or is itself an item of the list that is traced. */
function isTool(step: FlowStep): boolean {
  if (shapes.decoratorsOf(step.node).some((text) => /tool/i.test(text))) return true;
  if (!step.outline || step.next?.node.kind === 'call') return false;
  for (let each = step; each.next; each = each.next) {
    if (each.write?.kind === 'insert' || (each.next.node.kind === 'list' && each.node.kind !== 'spread')) return true;
  }
  return false;
}

function partsOfList({ node, path }: FlowStep): Contribution[] {
  const [key = ITEM, ...rest] = path;
  if (!isItem(key)) return [];
  const hasSpread = node.children.some(({ kind }) => kind === 'spread');
  if (key !== ITEM && !hasSpread) return asParts([node.children[Number(key)]], { path: rest });
  return node.children.map((item) => ({ node: item, path: item.kind === 'spread' ? path : rest }));
}

function partsOfComprehension(step: FlowStep): Contribution[] {
  const body = step.node.child('body');
  const items = asParts(body?.kind === 'pair' ? body.children : [body], { path: withoutItem(step.path) });
  const loops = step.node.children.filter(({ type }) => type === 'for_in_clause');
  const lists = loops.map((loop) => loop.child('right'));
  return [...items, ...loopedOver(step, lists)];
}

function partsOfString({ node, path }: FlowStep): Contribution[] {
  const holes = node.children.map((child) => {
    if (child.kind === 'string') return child;
    return /substitution|interpolation/.test(child.type) ? child.children[0] : undefined;
  });
  return asParts(holes, { rendered: true, path: path.filter((key) => key === FILE_NAME) });
}

function partsOfObject({ node, path, rendered, outline }: FlowStep): Contribution[] {
  const entries = entriesByChild(node);
  const isMessage = !rendered && entries.some((entry) => entry && CONTENT.test(entry.key));
  return node.children.flatMap((child, index): Contribution[] => {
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

function partsOfMember(step: FlowStep): Contribution[] {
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
