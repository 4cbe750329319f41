// Steps a window that a library keeps: `deque(maxlen=n)`, LangChain's `trim_messages` and lodash's `takeRight`.
import { refuse } from '../../edit/refusal';
import { ingredientsOf, sourcesOf } from '../../flow/values';
import { optionOf, optionsOfCall } from '../../frameworks/options';
import { insertion, keyOfShorthand, replacement } from '../../syntax/change';
import { writerOf } from '../../syntax/languages';
import { endOfLine, indentOf, statementOf } from '../../syntax/layout';
import { bodyAround, callOf, nameOf, targetOf } from '../../syntax/shapes';
import type { CallNode, Node } from '../../syntax/tree';
import { checkBudgetIsSmall, refill } from './budget';
import { comment, declareAbove, sizeOf, stepOf, steppedCount, WHY_IN_STEPS, type Stepping } from './size';

export const LIBRARY_WINDOW = /^(deque|takeRight|trim_?[mM]essages)$/;
/** A token counter that is `len`, or `(list) => list.length`. */
const COUNTS_MESSAGES = /^len$|^\(?\w+(: [\w[\]]+)?\)? => \w+\.length$/;

export function stepLibraryWindow(stepping: Stepping, call: CallNode): void {
  if (call.name === 'deque') return stepDeque(stepping, call);
  const options = optionsOfCall(call, 1);
  const list = optionOf(options, 'messages') ?? call.args[0];
  const limit = call.name === 'takeRight' ? call.args[1] : optionOf(options, 'maxTokens');
  if (!list || !limit || list.all('call').length) refuse('The list has no name here.');
  const counter = optionOf(options, 'tokenCounter');
  if (counter && !COUNTS_MESSAGES.test(counter.text)) {
    const statement = call.node.closest('assignment');
    const kept = statement && targetOf(statement);
    if (kept?.kind !== 'name' || kept.text === list.text) refuse('The trimmed list has no name of its own.');
    if (options.options.has('include_system') || options.options.has('includeSystem'))
      refuse('The trimmed list may start with a system message.');
    checkBudgetIsSmall(limit);
    return refill(stepping, call.node, { kept: kept.text, all: list.text });
  }
  const count = steppedCount(sizeOf(limit, stepping), list.text, list);
  const name = declareAbove(stepping, call.node, ['keep', 'keepCount'], count, WHY_IN_STEPS);
  const key = keyOfShorthand(limit);
  stepping.plan.add(replacement(limit, key + (name ?? count)));
}

/** The deque gets room for two steps, and one leaves whenever it is full. */
function stepDeque(stepping: Stepping, deque: CallNode): void {
  const { plan } = stepping;
  const { file } = deque.node;
  const limit = optionOf(optionsOfCall(deque, -1), 'maxlen') ?? deque.args[1];
  if (!limit) refuse('This deque has no limit.');
  const size = sizeOf(limit, stepping);
  const step = stepOf({ ...size, mayBeZero: false });
  plan.add(replacement(limit, /^\d+$/.test(step) ? String(2 * Number(step)) : `2 * ${step}`));

  const lastAdditions = new Map<Node, CallNode>();
  for (const call of file.root.all('call').flatMap((node) => callOf(node) ?? [])) {
    if (addsTo(call, deque.node)) lastAdditions.set(bodyAround(call.node), call);
  }
  if (!lastAdditions.size) refuse('Cacheblame did not find where messages join this deque.');
  for (const { node, receiver } of lastAdditions.values()) {
    const statement = statementOf(node);
    const list = receiver?.text ?? '';
    const { indent } = writerOf(file);
    const lines = [
      comment(node, WHY_IN_STEPS),
      `if len(${list}) == ${list}.maxlen:`,
      `${indent}for _ in range(len(${list}) // 2):`,
      `${indent}${indent}${list}.popleft()`,
    ];
    const code = lines.map((line) => `\n${indentOf(statement)}${line}`).join('');
    plan.add(insertion(file, endOfLine(statement) ?? statement.end, code));
  }
}

function addsTo({ name, receiver }: CallNode, deque: Node): boolean {
  if (!receiver || !/^(append|extend)$/.test(name)) return false;
  const sources = sourcesOf(receiver);
  if (sources.includes(deque)) return true;
  const field = deque.closest('assignment');
  if (receiver.kind === 'member' && field && nameOf(targetOf(field) ?? field) === nameOf(receiver)) return true;
  // The deques of a `defaultdict` are made by its factory.
  const factory = deque.closest('call');
  const isCopy = sources.some((source) => source.kind === 'list' || callOf(source)?.name === 'list');
  return factory !== undefined && !isCopy && ingredientsOf(receiver).some((each) => factory.contains(each));
}
