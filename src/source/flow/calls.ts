// How a value passes through the workspace's own functions and classes: out by a return, in by a parameter.
import { memo } from '../memo';
import { calleesOf, callSitesOf, filesThatMayCall } from '../semantic/call-graph';
import { membersOf } from '../semantic/classes';
import { bindingOf, type Definition } from '../semantic/scopes';
import { definitionsOf, referentsOf, memberDefinitions, isGetter } from '../semantic/symbols';
import { iterablesAround } from '../syntax/control';
import { argumentFor, callAround, callOf, nameOf, parametersOf, returnsOf } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import { partsOfLibraryCall } from './library';
import { asParts, loopedOver, type CallFrame, type Contribution, type FlowStep } from './step';
import { isItem, ITEM, withoutItem, type Insertion, type VariableWrite } from './writes';

const MAX_DEPTH = 10;
/** A function with more callers is general plumbing, and they say little about this one use. */
const MAX_CALLERS = 12;
const TAKES_ITEMS = /^(map|flatMap|then|forEach|filter|find|reduce)$/;
const MAX_RECORD_FIELDS = 12;
/** `*args`, `**kwargs` or `...rest`. */
const REST_PARAMETER = /^(\*|\.\.\.)/;
/** `yield from` or `yield*`. */
const YIELDS_ALL = /^yield( from|\s*\*)/;
const KEYWORD_WITHIN = 12;

export function partsOfCall(step: FlowStep, call: CallNode): Contribution[] {
  const owner = referentsOf(call.callee).find((referent) => referent.kind === 'class');
  if (owner?.kind === 'class') return partsOfInstance(step, call, owner.node);
  const callees = calleesOf(call.node);
  if (!callees.length) return partsOfLibraryCall(step, call);
  return callees.flatMap((fn) => partsOfResult(step, call, fn));
}

function partsOfResult(step: FlowStep, call: CallNode, fn: Node): Contribution[] {
  const frame = enter(step, call, fn);
  if (!frame) return [];
  const results = returnsOf(fn);
  const parts = results.map((node) => ({ node, frame, path: isYielded(node) ? withoutItem(step.path) : step.path }));
  // A generator has an item for each pass of the loops around its `yield`.
  const loops = results.filter(isYielded).flatMap(iterablesAround);
  const lists = loops.map(({ list }) => list);
  return [...parts, ...loopedOver(step, lists).map((part) => ({ ...part, frame }))];
}

/** Whether a node is yielded as one item. */
function isYielded({ parent }: Node): boolean {
  return (
    parent !== undefined && parent.type.startsWith('yield') && !YIELDS_ALL.test(parent.text.slice(0, KEYWORD_WITHIN))
  );
}

function partsOfInstance(step: FlowStep, call: CallNode, owner: Node): Contribution[] {
  const [name, ...path] = step.path;
  const constructor = calleesOf(call.node)[0];
  if (name === undefined) {
    const content = call.keywords.find(({ key }) => key === 'content');
    if (step.outline) return [];
    if (content) return [{ node: content.value }];
    // A record that is turned into text shows its fields. An object with behaviour is not its arguments.
    const values = [...call.args, ...call.keywords.map(({ value }) => value)];
    return step.rendered && !constructor && values.length <= MAX_RECORD_FIELDS ? values.map((node) => ({ node })) : [];
  }
  // A class with no constructor, such as a dataclass, takes its fields in the order of their declaration.
  const position = constructor ? -1 : [...membersOf(owner).definitions.keys()].indexOf(name);
  const given = call.keywords.find(({ key }) => key === name)?.value ?? call.args[position];
  if (given) return [{ node: given, path }];
  const frame = (constructor && enter(step, call, constructor)) ?? step.frame;
  return memberDefinitions({ kind: 'instance', node: owner }, name).flatMap((write) =>
    partsOfWrite({ ...step, path, frame }, write).map((part) => ({ frame, path, ...part })),
  );
}

/** The frame for following a call into `fn`. Undefined for a recursion, or past the limit on depth. */
function enter(step: FlowStep, call: CallNode, fn: Node): CallFrame | undefined {
  let depth = 0;
  for (let frame = step.frame; frame; frame = frame.outer) {
    depth++;
    if (frame.fn === fn || depth >= MAX_DEPTH) return undefined;
  }
  return { call, fn, outer: step.frame };
}

/** The frame in which the trace entered `fn`, if it did. */
export function frameOf(fn: Node | undefined, frame: CallFrame | undefined): CallFrame | undefined {
  while (frame && frame.fn !== fn) frame = frame.outer;
  return frame;
}

/** What a parameter is given: by the call that the trace came in through, or else by every caller. */
function argumentsFor(step: FlowStep, parameter: Definition): Contribution[] {
  const fn = parameter.node.closest('function');
  if (!fn) return [];
  const givenBy = (call: CallNode, frame: CallFrame | undefined): Contribution[] =>
    argumentsInCall(step, parameter, fn, call).map((part) => ({ ...part, frame }));
  const frame = frameOf(fn, step.frame);
  if (frame) return givenBy(frame.call, frame.outer);

  const around = callAround(fn);
  if (around?.receiver && TAKES_ITEMS.test(around.name)) {
    // The callback of `reduce` gets the item second, and that of `then` gets the whole value.
    const position = around.name === 'reduce' ? 1 : 0;
    if (parametersOf(fn)[position]?.node !== parameter.node) return [];
    const path = [...parameter.path, ...step.path];
    return [{ node: around.receiver, path: around.name === 'then' ? path : [ITEM, ...path] }];
  }
  const calls = callersOf(fn).filter((call) => !isOnAnotherObject(call, step.frame));
  if (!calls.length || calls.length > MAX_CALLERS) return asParts([parameter.value]);
  return calls.flatMap((call) => givenBy(call, step.frame));
}

function argumentsInCall({ path }: FlowStep, parameter: Definition, fn: Node, call: CallNode): Contribution[] {
  if (parameter.node.text.startsWith('**')) {
    const [wanted = ITEM] = path;
    const keywords = call.keywords.filter(({ key }) => wanted === ITEM || wanted === key);
    return keywords.map(({ value }) => ({ node: value, path: path.slice(1) }));
  }
  if (REST_PARAMETER.test(parameter.node.text)) return asParts(call.args);
  const node = argumentFor(call, fn, parameter.node) ?? parameter.value;
  if (node) return [{ node }];
  // It may be in `**options`.
  const spreads = call.args.filter(({ type }) => type === 'dictionary_splat');
  return asParts(spreads, { path: [nameOf(parameter.target), ...path] });
}

/**
 * The calls of a function, or none if there are too many. Calls in examples count only for a function in an example.
 */
const callersOf = memo((fn: Node): CallNode[] => {
  if (filesThatMayCall(fn).length > MAX_CALLERS) return [];
  return callSitesOf(fn).filter(({ node }) => fn.file.isExample || !node.file.isExample);
}, []);

/** Whether a method is called on another instance than the one being traced, as with two builders of one class. */
function isOnAnotherObject({ receiver }: CallNode, frame: CallFrame | undefined): boolean {
  const maker = (name: Node | undefined): Node | undefined => {
    const definitions = name && bindingOf(name)?.definitions;
    return definitions?.length === 1 ? callOf(definitions[0]?.value)?.callee : undefined;
  };
  const own = maker(receiver);
  for (; own && frame; frame = frame.outer) {
    const other = maker(frame.call.receiver);
    if (other?.text === own.text) return other !== own;
  }
  return false;
}

export function partsOfWrite(step: FlowStep, write: VariableWrite): Contribution[] {
  if (write.kind === 'insert') return partsOfInsertion(step, write);
  const path = [...write.path, ...step.path];
  if (write.kind === 'parameter') return argumentsFor(step, write).map((part) => ({ path, write, ...part }));
  if (!write.value) return [];
  if (write.kind === 'element') return [{ node: write.value, path: [ITEM, ...path], write }];
  if (write.value.kind === 'function' && isGetter(write.value)) {
    // Reading a getter is a call with no arguments.
    const call = { node: step.node, callee: step.node, name: '', receiver: undefined, args: [], keywords: [] };
    return asParts(returnsOf(write.value), { frame: { call, fn: write.value, outer: step.frame } });
  }
  const part: Contribution = { node: write.value, path, write };
  // Top-level code runs in none of the calls that the trace has entered.
  if (!write.node.closest('function')) part.frame = undefined;
  return write.kind === 'append' ? [part, ...loopedOver(step, filledFrom(write))] : [part];
}

/** Nothing where the value goes under other keys than those that the step asks for. */
function partsOfInsertion(step: FlowStep, write: Insertion): Contribution[] {
  const depth = Math.min(write.keys.length, step.path.length);
  const mayBeSame = (key: string, wanted = ''): boolean =>
    key === wanted || wanted === ITEM || (key === ITEM && (isItem(wanted) || write.keyed));
  if (!write.keys.slice(0, depth).every((key, index) => mayBeSame(key, step.path[index]))) return [];
  const part = { node: write.value, path: step.path.slice(depth), write };
  return addsItem(write) ? [part, ...loopedOver(step, filledFrom(write))] : [part];
}

/** Whether a write makes its container longer. `list[index] = item` and `list[index].text = text` do not. */
function addsItem({ node, target, keys }: Insertion): boolean {
  if (keys.length > 1) return false;
  if (node.kind === 'call') return true;
  return definitionsOf(target).some(
    ({ value }) => value && (value.kind === 'object' || /dict/i.test(value.type + nameOf(value))),
  );
}

/**
 * The lists that a container is filled from: those of the loops around the write, or around calls of a method such as
 * `register`.
 */
const filledFrom = memo(({ node, target }: VariableWrite): Node[] => {
  const declaration = definitionsOf(target)[0]?.target ?? target;
  const own = iterablesAround(node).filter(({ loop }) => !loop.contains(declaration));
  const fn = node.closest('function');
  const calls = !own.length && fn && !fn.contains(declaration) ? callersOf(fn).slice(0, MAX_CALLERS) : [];
  const outer = calls.flatMap((call) => {
    const owner = (call.receiver && definitionsOf(call.receiver)[0]?.target) ?? declaration;
    return iterablesAround(call.node).filter(({ loop }) => !loop.contains(owner));
  });
  return [...own, ...outer].map(({ list }) => list);
}, []);
