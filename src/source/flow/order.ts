// Where a list gets an order that the program does not control, and what restores one.
import { memo } from '../memo';
import { callsOwnCode, callSitesOf } from '../semantic/call-graph';
import { loopsAround } from '../syntax/control';
import { callAround, callOf, callOn, classOf, isConstructor, memberOf, nameOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import type { FlowStep } from './step';
import { usesOf, writesTo } from './writes';

export interface Disorder {
  kind: 'shuffle' | 'race' | 'set' | 'folder' | 'readdir' | 'server' | 'registry';
  /** The expression to point at. */
  node: Node;
  step: FlowStep;
}

const LISTS_FOLDER = /^(opendir(Sync)?|listdir|scandir|iterdir|[ir]?glob(by)?(Sync)?|iter_modules|entry_points)$/;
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
export function disordersIn(flow: FlowStep[]): Disorder[] {
  const disorders: Disorder[] = [];
  for (const step of flow.filter(({ sorted }) => !sorted)) {
    const found = disorderAt(step);
    if (found && !isSorted(step.node)) disorders.push({ ...found, step });
  }
  return disorders;
}

function disorderAt({ node, path, write }: FlowStep): Omit<Disorder, 'step'> | undefined {
  if (!path.length) {
    return write?.kind === 'insert' && isRace(write.node) ? { kind: 'race', node: write.node } : disorderOf(node);
  }
  // The answer of an MCP server holds its list in the member `tools`.
  const isListing = path.every((key) => key === 'tools') && node.kind === 'call' && LISTS_SERVER.test(nameOf(node));
  return isListing && !callsOwnCode(node) ? { kind: 'server', node } : undefined;
}

const disorderOf = memo((node: Node): Omit<Disorder, 'step'> | undefined => {
  if (node.kind === 'name' || node.kind === 'member') {
    const shuffle = usesOf(node)
      .map(callAround)
      .find((call) => call?.name === 'shuffle');
    if (shuffle) return { kind: 'shuffle', node: shuffle.node };
  }
  // A set of one has one order.
  if ((node.type === 'set' && node.children.length > 1) || node.type === 'set_comprehension') {
    return { kind: 'set', node: wholeSet(node) };
  }
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (!call) return undefined;
  if (isShuffle(node)) return { kind: 'shuffle', node };
  if (node.file.language.hasUnorderedSets && !call.receiver && /^(frozen)?set$/.test(call.name))
    return { kind: 'set', node: wholeSet(node) };
  if (call.receiver && /^(values|items|entries)$/.test(call.name) && isRegistry(call.args[0] ?? call.receiver)) {
    return { kind: 'registry', node };
  }
  if (callsOwnCode(node)) return undefined;
  if (call.name === 'as_completed') return { kind: 'race', node };
  if (/^readdir(Sync)?$/.test(call.name)) return { kind: 'readdir', node };
  if (LISTS_FOLDER.test(call.name) || call.callee.text === 'os.walk') return { kind: 'folder', node };
  const asksServer = /^(tools|get_?[tT]ools)$/.test(call.name) && /mcp|client/i.test(call.receiver?.text ?? '');
  return LISTS_SERVER.test(call.name) || asksServer ? { kind: 'server', node } : undefined;
}, undefined);

/** A union or difference of sets is one set. */
function wholeSet(node: Node): Node {
  while (node.parent && /^[|&^-]$/.test(node.parent.operator ?? '')) node = node.parent;
  return node;
}

function isShuffle(node: Node): boolean {
  const call = callOf(node);
  if (!call) return false;
  if (/^(sort|toSorted|sorted)$/.test(call.name)) return /\brandom\(/.test(node.child('arguments')?.text ?? '');
  return call.name === 'shuffle' || call.callee.text === 'random.sample';
}

/**
 * Whether an item is added in a callback of `map` or `forEach`, after an `await` or in a `then`, and so in the order of
 * finishing.
 */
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
  const insertions = writesTo(node).filter(({ kind }) => kind === 'insert');
  const adders = insertions.map((write) => write.node.closest('function')).filter((fn) => fn !== undefined);
  if (!adders.some((fn) => classOf(fn) && !isConstructor(fn))) return false;
  const removes = (use: Node): boolean =>
    /^(pop|delete)$/.test(callOn(use)?.name ?? '') || use.parent?.parent?.type === 'delete_statement';
  const discovers = (call: Node): boolean =>
    loopsAround(call).some((loop) => /mcp|plugin|module|server|discover/i.test(loop.child('right')?.text ?? ''));
  return usesOf(node).some(removes) || adders.some((fn) => callSitesOf(fn).some((call) => discovers(call.node)));
}
