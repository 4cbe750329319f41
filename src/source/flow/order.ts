// Where a list gets an order that the program does not control, and what restores one.
import { loopsAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import { callAround, callOf, callOn, classOf, isConstructor, memberOf, nameOf } from '../syntax/shapes';
import { wordsOf } from '../syntax/words';
import { chainOf, type Step } from './trace';
import { usesOf, writesTo } from './writes';

export interface Disorder {
  kind: 'shuffle' | 'race' | 'set' | 'folder' | 'server' | 'registry';
  /** The expression to point at. */
  node: Node;
  step: Step;
}

const LISTS_FOLDER =
  /^(readdir(Sync)?|opendir(Sync)?|listdir|scandir|iterdir|[ir]?glob(by)?(Sync)?|iter_modules|entry_points)$/;
const LISTS_SERVER = /^(list_?[tT]ools|load_?[mM]cp_?[tT]ools|getAITools)$/;

/** Whether this expression is a sort, or a variable that is sorted in place. */
export function isSorted(node: Node): boolean {
  if (node.kind === 'call') return /\b(sort|sorted|order by)\b/.test(wordsOf(node)) && !isShuffle(node);
  if (node.kind !== 'name' && node.kind !== 'member') return false;
  return usesOf(node).some((use) => {
    const call = callOn(use);
    return call?.name === 'sort' && !isShuffle(call.node);
  });
}

/** The places in a flow whose unstable order shows at its start. */
export function disordersIn(flow: Step[]): Disorder[] {
  return flow.flatMap((step) => {
    const found = step.sorted ? undefined : disorderAt(step);
    return found && !isSorted(step.node) && keepsOrder(step) ? [{ ...found, step }] : [];
  });
}

function disorderAt(step: Step): Omit<Disorder, 'step'> | undefined {
  const { node, write } = step;
  if (write?.kind === 'insert' && isRace(write.node)) return { kind: 'race', node: write.node };
  if (node.kind === 'name' || node.kind === 'member') {
    const shuffle = usesOf(node).find((use) => callAround(use)?.name === 'shuffle');
    if (shuffle) return { kind: 'shuffle', node: callAround(shuffle)!.node };
  }
  // A set of one has one order.
  if ((node.type === 'set' && node.children.length > 1) || node.type === 'set_comprehension')
    return { kind: 'set', node };
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (!call) return undefined;
  if (isShuffle(node)) return { kind: 'shuffle', node };
  if (node.file.python && !call.receiver && /^(frozen)?set$/.test(call.name)) return { kind: 'set', node };
  if (call.receiver && /^(values|items|entries)$/.test(call.name) && isRegistry(call.args[0] ?? call.receiver)) {
    return { kind: 'registry', node };
  }
  if (node.symbols.callees(node).length) return undefined;
  if (call.name === 'as_completed') return { kind: 'race', node };
  if (LISTS_FOLDER.test(call.name) || call.callee.text === 'os.walk') return { kind: 'folder', node };
  const asksServer = /^(tools|get_?[tT]ools)$/.test(call.name) && /mcp|client/i.test(call.receiver?.text ?? '');
  return LISTS_SERVER.test(call.name) || asksServer ? { kind: 'server', node } : undefined;
}

function isShuffle(node: Node): boolean {
  const call = callOf(node)!;
  if (/^(sort|toSorted|sorted)$/.test(call.name)) return /\brandom\(/.test(node.child('arguments')?.text ?? '');
  return call.name === 'shuffle' || call.callee.text === 'random.sample';
}

/** An item added by one of several callbacks that run at once, after it has waited. */
function isRace(insertion: Node): boolean {
  const fn = insertion.closest('function');
  const around = fn && callAround(fn);
  if (!around || !/^(push|set|unshift)$/.test(nameOf(insertion))) return false;
  if (around.name === 'then') return /^(map|forEach)$/.test(callAround(fn.closest('function') ?? fn)?.name ?? '');
  return /^(map|forEach)$/.test(around.name) && /\bawait\b/.test(fn.file.text.slice(fn.start, insertion.end));
}

/** A field whose order is that of registration, where entries come and go or are discovered in a loop. */
function isRegistry(node: Node): boolean {
  if (!memberOf(node)) return false;
  const adders = writesTo(node).flatMap((write) => (write.kind === 'insert' && write.node.closest('function')) || []);
  if (!adders.some((fn) => classOf(fn) && !isConstructor(fn))) return false;
  const removes = (use: Node): boolean =>
    /^(pop|delete)$/.test(callOn(use)?.name ?? '') || use.parent?.parent?.type === 'delete_statement';
  const discovers = (call: Node): boolean =>
    loopsAround(call).some((loop) => /mcp|plugin|module|server|discover/i.test(loop.child('right')?.text ?? ''));
  return (
    usesOf(node).some(removes) || adders.some((fn) => fn.symbols.callSites(fn).some((call) => discovers(call.node)))
  );
}

/** The order is lost where one item is picked, or where each item makes a request of its own. */
function keepsOrder(step: Step): boolean {
  const chain = chainOf(step);
  return chain.every(({ node, write }, index) => {
    if (index && node.kind === 'index' && !node.child('subscript')?.text.includes(':') && !memberOf(node)) return false;
    if (index && node.kind === 'call' && /^(find|findLast|next|max|min|sum|pop|at|get)$/.test(nameOf(node)))
      return false;
    if (write?.kind !== 'element' || write.node.kind !== 'loop') return true;
    const gathers = ({ write: later }: Step): boolean =>
      (later?.kind === 'insert' || later?.kind === 'append') && !write.node.contains(declarationOf(later.target));
    return chain.slice(index + 1).some(gathers) || /\byield\b/.test(write.node.text);
  });
}

function declarationOf(target: Node): Node {
  return target.symbols.definitions(target)[0]?.target ?? target;
}
