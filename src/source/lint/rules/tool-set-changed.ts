import { cadenceOf } from '../../flow/cadence';
import { frameOf } from '../../flow/calls';
import type { FlowStep } from '../../flow/step';
import { keysAround, STEPS, trace } from '../../flow/trace';
import { aliasesOf } from '../../flow/values';
import { outlivesCall, writesTo } from '../../flow/writes';
import { isConversation } from '../../prompt/conversation';
import { requestAround } from '../../prompt/requests';
import type { Sink } from '../../prompt/sinks';
import { bindingOf } from '../../semantic/scopes';
import { definitionsOf } from '../../semantic/symbols';
import type { Site } from '../../site';
import { conditionOf, conditionsAround, guardsBefore, loopsAround } from '../../syntax/control';
import { argumentFor, callOf, isConstructor, isSelf, memberOf, returnsOf, unwrap } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { quote, words, wordsOf } from '../../syntax/words';
import { PLACES, siteOnFlow } from '../report';

/** Code that decides which tools are in a list. */
export interface ToolChoice {
  node: Node;
  conditions: Node[];
  step: FlowStep;
}

const MODE = /\b(mode|phase|stage|planning|read ?only|intent|step number|turn (count|number))$/;
/** These say as much only where they are compared with a value. */
const STATE = /^(current )?(state|step|plan|turn|status)$/;
const QUESTION = /^(query|question|(user|last|latest) (message|input|text|query))$/;
/** A condition is followed through so many variables or helpers. */
const MAX_INDIRECTIONS = 2;
/** In characters. A longer value or function is not searched for a mode. */
const LONGEST_HELPER = 400;
const READS_SETTING = /^(process\.(env|argv)|os\.(environ|getenv)|sys\.argv|(args|argv|settings)\.)/;

/** A tool list that depends on a mode or on the question. Tools come first, so a change loses the whole cache. */
export function toolSetChanged(sink: Sink, flow: FlowStep[]): Site[] {
  const reported = new Set<Node>();
  return choicesIn(flow).flatMap((choice) => {
    const deciders = choice.conditions.flatMap((condition) => decidersIn(condition, choice.step, 0));
    const decider = deciders.find((node) => !isFixed(node));
    // The branches of one `switch` are one fault.
    if (!decider || reported.has(decider)) return [];
    reported.add(decider);
    const cadence = cadenceOf(choice.step);
    if (cadence === 'process') return [];
    const message = `The tool list depends on ${quote(decider)}. Tools come first in a prompt, so each change loses the whole cache. Send the same tools always, and refuse a forbidden one when it is called.`;
    const severity = cadence === 'turn' ? severityFor(decider, sink) : 'hint';
    return [siteOnFlow(choice.node, choice.step, PLACES.tools, { cause: 'tool-set-changed', severity, message })];
  });
}

/**
 * A name such as `mode` proves little. It is a warning only if the mode is seen to switch, and info if each turn is
 * given one.
 */
function severityFor(decider: Node, sink: Sink): Site['severity'] {
  if (QUESTION.test(wordsOf(decider)) || /\b(config|cfg|settings|options)\b/.test(words(decider.text))) return 'hint';
  const request = requestAround(sink.node);
  if (request && !isConversation(request)) return 'hint';
  const aliases = aliasesOf(decider);
  if (aliases.some(isSwitched)) return 'warning';
  const isGiven = aliases.some(({ node }) => bindingOf(node)?.definitions[0]?.kind === 'parameter' && !isSelf(node));
  return isGiven && request?.messages ? 'info' : 'hint';
}

/** A variable or a field that is given another value after it was made: in a later call, or on a later pass of a loop. */
function isSwitched({ node, path }: FlowStep): boolean {
  const writes = writesTo(node).filter(({ kind }) => kind !== 'insert' || path.length > 0);
  return (
    writes.length > 1 &&
    writes.some((write) => {
      const fn = write.node.closest('function');
      const isLater = outlivesCall(write) && fn !== undefined && !isConstructor(fn);
      return isLater || loopsAround(write.node).some((loop) => !loop.contains(writes[0]?.node ?? loop));
    })
  );
}

export function choicesIn(flow: FlowStep[]): ToolChoice[] {
  return flow.flatMap((step) => {
    // A choice within one tool's definition leaves the set of tools as it is.
    if (step.rendered || step.path.length || keysAround(step).length) return [];
    return choicesAt(step)
      .filter(([, conditions]) => conditions.length > 0)
      .map(([node, conditions]) => ({ node, conditions, step }));
  });
}

function choicesAt({ node, write, next }: FlowStep): [Node, Node[]][] {
  const choices: [Node, Node[]][] = [];
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (call?.name === 'filter') choices.push([node, call.args.slice(0, 1)]);
  if (node.kind === 'comprehension') choices.push([node, node.children.filter(({ type }) => type === 'if_clause')]);
  if (node.kind === 'ternary' || node.kind === 'binary') choices.push([node, [conditionOf(node) ?? []].flat()]);
  if (node.kind === 'index' && !memberOf(node)) choices.push([node, node.children.slice(1)]);
  const isWritten = write && (write.kind === 'insert' || write.node.kind === 'assignment');
  const isReturned = node.parent?.kind === 'return' && next?.node.contains(node) === false;
  if (isWritten || isReturned) {
    // A condition that also guards the request chooses between requests, not between tools.
    const isOwn = ({ parent }: Node): boolean => !next || !parent?.contains(next.node);
    const skips =
      write?.kind === 'insert' ? guardsBefore(node).filter((guard) => guard.parent && isOwn(guard.parent)) : [];
    const conditions = [...conditionsAround(node).filter(isOwn), ...skips];
    choices.push([write?.kind === 'insert' ? write.node : node, conditions]);
  }
  return choices;
}

/** The mode-like names that a condition reads, also through the variables and helpers that it uses. */
function decidersIn(condition: Node, step: FlowStep, depth: number): Node[] {
  const deciders: Node[] = [];
  condition.walk((node) => {
    if (node.kind !== 'name' && node.kind !== 'member') return true;
    let root = node;
    while (root.kind === 'member' && root.children[0]) root = root.children[0];
    const definitions = bindingOf(root)?.definitions ?? [];
    // What a tool says of itself, as in `tool.readOnly`, is the same on every turn.
    if (
      definitions.some(
        (each) => each.kind === 'element' || (each.kind === 'parameter' && condition.contains(each.node)),
      )
    )
      return false;
    if (node.field === 'attribute' || (node.field === 'name' && node.parent?.kind === 'pair')) return false;
    const name = wordsOf(node);
    const isConstant = /(^|\.)[A-Z_]+$/.test(node.text) || /^[A-Z]/.test(root.text);
    const isCompared =
      node.parent?.kind === 'binary' &&
      node.parent.children.some(({ kind, text }) => kind === 'string' || /^\d+$/.test(text));
    if (!isConstant && (MODE.test(name) || QUESTION.test(name) || (STATE.test(name) && isCompared))) {
      deciders.push(node);
      return false;
    }
    if (depth < MAX_INDIRECTIONS)
      deciders.push(...valuesOf(node, step).flatMap((value) => decidersIn(value, step, depth + 1)));
    return node.kind === 'member' && unwrap(node.children[0] ?? node).kind !== 'member';
  });
  return deciders;
}

function valuesOf(node: Node, step: FlowStep): Node[] {
  return definitionsOf(node).flatMap(({ kind, node: place, value }) => {
    if (kind === 'parameter') {
      const frame = frameOf(place.closest('function'), step.frame);
      return (frame && argumentFor(frame.call, frame.fn, place)) ?? [];
    }
    if (!value || kind !== 'value' || value.end - value.start > LONGEST_HELPER) return [];
    if (value.kind === 'function') return returnsOf(value);
    return node.kind === 'name' && place.closest('function') ? [value] : [];
  });
}

/** A setting that is read at start-up, or a value that is the same wherever it comes from. */
function isFixed(decider: Node): boolean {
  const flow = trace(decider, STEPS.nearby);
  const isSetting = ({ node }: FlowStep): boolean => READS_SETTING.test(node.text);
  const isReassigned = ({ node }: FlowStep): boolean => writesTo(node).length > 1;
  if (flow.some(isSetting)) return !flow.some(isReassigned);
  const ends = flow.filter((step) => !flow.some(({ next }) => next === step));
  const isLiteral = ({ node }: FlowStep): boolean => node.kind === 'string' || /^(true|false)$/.test(node.type);
  const isDefault = ({ node, write }: FlowStep): boolean => write?.kind === 'parameter' && write.value === node;
  const isShared = ({ path }: FlowStep): boolean => path.length > 0;
  if (!ends.every(isLiteral) || ends.some(isDefault) || flow.some(isShared)) return false;
  return new Set(ends.map(({ node }) => node.text)).size === 1 && !flow.some(({ node }) => node.kind === 'member');
}
