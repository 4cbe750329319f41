// Follows a value backwards, through variables, fields, calls and imports, to everything that it is made of.
import { isGetter } from '../symbols/symbols';
import type { Node } from '../syntax/node';
import * as shapes from '../syntax/shapes';
import { callOf, entryOf, memberOf, returnsOf, type Call } from '../syntax/shapes';
import { argumentsFor, partsOfCall } from './calls';
import { coarser, grainOf, type Grain } from './grain';
import { isSorted } from './order';
import { writesTo, type Write } from './writes';

/** One expression whose value, or a part of it, reaches the place where the trace began. */
export interface Step {
  node: Node;
  /** The members that are picked from it on the way. A list stands for its items. */
  path: string[];
  /** The calls that were entered to get here, so that a parameter leads back to the right argument. */
  frame: Frame | undefined;
  /** One step nearer to the start. */
  next: Step | undefined;
  /** The write that carries this value to `next`. */
  write: Write | undefined;
  /** It becomes text on the way. */
  rendered: boolean;
  /** It is sorted on the way. */
  sorted: boolean;
  /** How much of a clock would be left of it after the formatting on the way. */
  grain: Grain;
}

export interface Frame {
  call: Call;
  fn: Node;
  outer: Frame | undefined;
}

/** What differs between a step and one of its parts. */
export type Part = Pick<Step, 'node'> & Partial<Pick<Step, 'path' | 'frame' | 'write' | 'rendered'>>;

const MAX_STEPS = 2500;
const MAX_PATH = 4;
const SIZE = /^(length|size)$/;
/** What the model reads of a message or a content block. Ids and times beside it stay in the program. */
const CONTENT = /^(content|text|parts)$/;

/** Nearest first. The limit on steps bounds the work for any source. */
export function trace(start: Node, limit = MAX_STEPS): Step[] {
  const first: Step = {
    node: start,
    path: [],
    frame: undefined,
    next: undefined,
    write: undefined,
    rendered: false,
    sorted: false,
    grain: 'instant',
  };
  const steps = [first];
  const seen = new Map<Node, Step[]>([[start, [first]]]);
  for (const step of steps) {
    const parts = partsOf(step);
    if (!parts.length) continue;
    const sorted = step.sorted || isSorted(step.node);
    const grain = coarser(step.grain, grainOf(step.node));
    for (const part of parts) {
      const { node, write, path = step.path, rendered = step.rendered } = part;
      const frame = 'frame' in part ? part.frame : step.frame;
      const found: Step = { node, path, frame, next: step, write, rendered, sorted, grain };
      const earlier = seen.get(node) ?? [];
      if (path.length > MAX_PATH || earlier.length > 12 || earlier.some((other) => isSame(found, other))) continue;
      seen.set(node, [...earlier, found]);
      if (steps.push(found) >= limit) return steps;
    }
  }
  return steps;
}

/** A step and those after it, up to the start of the trace. */
export function chainOf(step: Step): Step[] {
  const chain: Step[] = [];
  for (let each: Step | undefined = step; each; each = each.next) chain.push(each);
  return chain;
}

function isSame(a: Step, b: Step): boolean {
  const sameWay = a.rendered === b.rendered && a.sorted === b.sorted && a.grain === b.grain;
  return sameWay && a.frame?.call.node === b.frame?.call.node && a.path.join() === b.path.join();
}

function partsOf(step: Step): Part[] {
  const { node, path } = step;
  const each = (nodes: (Node | undefined)[], rest?: Partial<Part>): Part[] =>
    nodes.flatMap((child) => (child ? [{ node: child, ...rest }] : []));
  switch (node.kind) {
    case 'wrapper':
    case 'spread':
      return each([node.children[0]]);
    case 'assignment':
      return each([shapes.valueOf(node)]);
    case 'ternary':
      return each(shapes.ternaryOf(node).branches);
    case 'string': {
      const holes = node.children.map((child) =>
        child.kind === 'string' ? child : /substitution|interpolation/.test(child.type) ? child.children[0] : undefined,
      );
      return path.some((key) => !CONTENT.test(key) && !/^\d+$/.test(key))
        ? []
        : each(holes, { rendered: true, path: [] });
    }
    case 'binary': {
      if (node.operator === '&&' || node.operator === 'and') return each([node.children[1]]);
      if (node.type === 'comparison_operator' || /^([<>]|[=!]=|in)/.test(node.operator ?? '')) return [];
      const isText = /^[+%]$/.test(node.operator ?? '') && node.children.some(({ kind }) => kind === 'string');
      return each(node.children, isText ? { rendered: true } : {});
    }
    case 'list':
      return /^\d+$/.test(path[0] ?? '')
        ? each([node.children[Number(path[0])]], { path: path.slice(1) })
        : each(node.children);
    case 'comprehension': {
      const body = node.child('body');
      return each(body?.kind === 'pair' ? body.children : [body]);
    }
    case 'object':
      return partsOfObject(step);
    case 'function':
      // A callback stands for what it returns.
      return each(returnsOf(node));
    case 'name':
      return writesTo(node).flatMap((write) => partsOfWrite(step, write));
    case 'member':
    case 'index':
      return partsOfMember(step);
    case 'call':
      return memberOf(node) && !node.symbols.callees(node).length
        ? partsOfMember(step)
        : partsOfCall(step, callOf(node)!);
    default:
      return node.type === 'unary_operator' ? each(node.children) : [];
  }
}

function partsOfObject({ node, path, rendered }: Step): Part[] {
  const entries = node.children.map(entryOf);
  const isMessage = !rendered && entries.some((entry) => entry && CONTENT.test(entry.key));
  return node.children.flatMap((child, index): Part[] => {
    const entry = entries[index];
    if (!entry) return [{ node: shapes.valueOf(child) ?? child }];
    if (path.length) return entry.key === path[0] ? [{ node: entry.value, path: path.slice(1) }] : [];
    return entry.value.kind === 'function' || (isMessage && !CONTENT.test(entry.key)) ? [] : [{ node: entry.value }];
  });
}

function partsOfMember(step: Step): Part[] {
  const { node, path } = step;
  const member = memberOf(node);
  if (!member) return node.children[0] ? [{ node: node.children[0] }] : [];
  if (SIZE.test(member.name)) return [];
  const written = writesTo(node).flatMap((write) => partsOfWrite(step, write));
  const fallback = callOf(node)?.args[1];
  if (fallback) written.push({ node: fallback });
  return shapes.isSelf(member.object) ? written : [...written, { node: member.object, path: [member.name, ...path] }];
}

export function partsOfWrite(step: Step, write: Write): Part[] {
  if (write.kind === 'insert') {
    const shared = Math.min(write.keys.length, step.path.length);
    const fits = write.keys.slice(0, shared).every((key, index) => key === step.path[index]);
    return fits ? [{ node: write.value, path: step.path.slice(shared), write }] : [];
  }
  const path = [...write.path, ...step.path];
  if (write.kind === 'parameter') return argumentsFor(step, write).map((part) => ({ path, write, ...part }));
  if (!write.value) return [];
  // The pairs of `enumerate`, `items` and `entries` are not followed, so a position in one picks nothing.
  if (write.kind === 'element') return [{ node: write.value, path: path.filter((key) => !/^\d+$/.test(key)), write }];
  if (write.value.kind === 'function' && isGetter(write.value)) {
    const call = { node: step.node, callee: step.node, name: '', receiver: undefined, args: [], keywords: [] };
    const frame = { call, fn: write.value, outer: step.frame };
    return returnsOf(write.value).map((node) => ({ node, frame }));
  }
  return [{ node: write.value, path, write, ...(write.node.closest('function') ? {} : { frame: undefined }) }];
}
