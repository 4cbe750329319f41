// How a value passes through the workspace's own functions and classes: out by a return, in by a parameter.
import { memo } from '../memo';
import { membersOf } from '../semantic/classes';
import { symbolsOf } from '../semantic/owner';
import { bindingOf, type Definition } from '../semantic/scopes';
import { iterablesAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import { argumentFor, callAround, callOf, nameOf, parametersOf, returnsOf, type Call } from '../syntax/shapes';
import { partsOfLibraryCall } from './library';
import { loopedOver, partsOfWrite } from './parts';
import type { Frame, Part, Step } from './trace';
import { ITEM, withoutItem } from './writes';

const MAX_DEPTH = 10;
/** A function with more callers is general plumbing, and they say little about this one use. */
const MAX_CALLERS = 12;
const TAKES_ITEMS = /^(map|flatMap|then|forEach|filter|find|reduce)$/;

export function partsOfCall(step: Step, call: Call): Part[] {
  const symbols = symbolsOf(call.node);
  const owner = symbols.referents(call.callee).find((referent) => referent.kind === 'class');
  if (owner?.kind === 'class') return partsOfInstance(step, call, owner.node);
  const callees = symbols.callees(call.node);
  if (!callees.length) return partsOfLibraryCall(step, call);
  return callees.flatMap((fn) => {
    const frame = enter(step, call, fn);
    if (!frame) return [];
    const parts = returnsOf(fn).map((node) => ({
      node,
      frame,
      path: isYielded(node) ? withoutItem(step.path) : step.path,
    }));
    const loops = parts.flatMap(({ node }) => (isYielded(node) ? iterablesAround(node) : []));
    return [
      ...parts,
      ...loopedOver(
        step,
        loops.map(({ list }) => list),
      ).map((part) => ({ ...part, frame })),
    ];
  });
}

function isYielded({ parent }: Node): boolean {
  return (
    parent !== undefined && parent.type.startsWith('yield') && !/^yield( from|\s*\*)/.test(parent.text.slice(0, 12))
  );
}

function partsOfInstance(step: Step, call: Call, owner: Node): Part[] {
  const [name, ...path] = step.path;
  const constructor = symbolsOf(call.node).callees(call.node)[0];
  if (name === undefined) {
    const content = call.keywords.find(({ key }) => key === 'content');
    if (step.outline) return [];
    if (content) return [{ node: content.value }];
    // A record that is turned into text shows its fields. An object with behaviour is not its arguments.
    const values = [...call.args, ...call.keywords.map(({ value }) => value)];
    return step.rendered && !constructor && values.length <= 12 ? values.map((node) => ({ node })) : [];
  }
  const position = constructor ? -1 : [...membersOf(owner).definitions.keys()].indexOf(name);
  const given = call.keywords.find(({ key }) => key === name)?.value ?? call.args[position];
  if (given) return [{ node: given, path }];
  const frame = (constructor && enter(step, call, constructor)) ?? step.frame;
  return symbolsOf(call.node)
    .members({ kind: 'instance', node: owner }, name)
    .flatMap((write) => partsOfWrite({ ...step, path, frame }, write).map((part) => ({ frame, path, ...part })));
}

function enter(step: Step, call: Call, fn: Node): Frame | undefined {
  let depth = 0;
  for (let frame = step.frame; frame; frame = frame.outer)
    if (frame.fn === fn || ++depth >= MAX_DEPTH) return undefined;
  return { call, fn, outer: step.frame };
}

export function frameOf(fn: Node | undefined, frame: Frame | undefined): Frame | undefined {
  while (frame && frame.fn !== fn) frame = frame.outer;
  return frame;
}

/** What a parameter is given: by the call that the trace came in through, or else by every caller. */
export function argumentsFor(step: Step, parameter: Definition): Part[] {
  const fn = parameter.node.closest('function');
  if (!fn) return [];
  const given = (call: Call, frame: Frame | undefined): Part[] => {
    const node = argumentFor(call, fn, parameter.node) ?? parameter.value;
    if (node && !/^(\*|\.\.\.)/.test(parameter.node.text)) return [{ node, frame }];
    if (parameter.node.text.startsWith('**')) {
      const keywords = call.keywords.filter(({ key }) => [key, ITEM, undefined].includes(step.path[0]));
      return keywords.map(({ value }) => ({ node: value, frame, path: step.path.slice(1) }));
    }
    if (/^(\*|\.\.\.)/.test(parameter.node.text)) return call.args.map((arg) => ({ node: arg, frame }));
    const spreads = call.args.filter(({ type }) => type === 'dictionary_splat');
    return spreads.map((spread) => ({ node: spread, frame, path: [nameOf(parameter.target), ...step.path] }));
  };
  const frame = frameOf(fn, step.frame);
  if (frame) return given(frame.call, frame.outer);
  const around = callAround(fn);
  if (around?.receiver && TAKES_ITEMS.test(around.name)) {
    const takesItem = parametersOf(fn)[around.name === 'reduce' ? 1 : 0]?.node === parameter.node;
    const path = [...(around.name === 'then' ? [] : [ITEM]), ...parameter.path, ...step.path];
    return takesItem ? [{ node: around.receiver, path }] : [];
  }
  const calls = callersOf(fn).filter((call) => !isOnAnotherObject(call, step.frame));
  if (!calls.length || calls.length > MAX_CALLERS) return parameter.value ? [{ node: parameter.value }] : [];
  return calls.flatMap((call) => given(call, step.frame));
}

/** How an example uses a library says nothing of the library's own prompts. */
export const callersOf = memo(
  (fn: Node): Call[] =>
    symbolsOf(fn)
      .callSites(fn)
      .filter(({ node }) => fn.file.isExample || !node.file.isExample),
  [],
);

/** What was added to one builder does not come out of another. */
function isOnAnotherObject({ receiver }: Call, frame: Frame | undefined): boolean {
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
