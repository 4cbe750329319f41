import { cadenceOf } from '../../flow/cadence';
import { frameOf } from '../../flow/calls';
import type { FlowStep } from '../../flow/step';
import { isOfWholeList, STEPS, trace } from '../../flow/trace';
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

/** A choice within one tool's definition leaves the set of tools as it is, and does not count. */
export function choicesIn(flow: FlowStep[]): ToolChoice[] {
  const choices: ToolChoice[] = [];
  for (const step of flow.filter(isOfWholeList)) {
    const { node, write } = step;
    choices.push({ node, conditions: conditionsIn(node), step });
    choices.push({ node: write?.kind === 'insert' ? write.node : node, conditions: conditionsOver(step), step });
  }
  return choices.filter(({ conditions }) => conditions.length > 0);
}

/** What an expression chooses by: a filter's test, a ternary's condition or the key into a table. */
function conditionsIn(node: Node): Node[] {
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (call?.name === 'filter') return call.args.slice(0, 1);
  if (node.kind === 'comprehension') return node.children.filter(({ type }) => type === 'if_clause');
  if (node.kind === 'index' && !memberOf(node)) return node.children.slice(1);
  const condition = node.kind === 'ternary' || node.kind === 'binary' ? conditionOf(node) : undefined;
  return condition ? [condition] : [];
}

/** The conditions under which a step's value is added, assigned or returned. */
function conditionsOver({ node, write, next }: FlowStep): Node[] {
  const isAdded = write?.kind === 'insert';
  const isReturned = node.parent?.kind === 'return' && next?.node.contains(node) === false;
  if (!isAdded && write?.node.kind !== 'assignment' && !isReturned) return [];
  // A condition that also guards the request chooses between requests, not between tools.
  const isOwn = ({ parent }: Node): boolean => !next || !parent?.contains(next.node);
  const skips = isAdded ? guardsBefore(node).filter((guard) => guard.parent && isOwn(guard.parent)) : [];
  return [...conditionsAround(node).filter(isOwn), ...skips];
}

/** The mode-like names that a condition reads, also through the variables and helpers that it uses. */
function decidersIn(condition: Node, step: FlowStep, depth: number): Node[] {
  const deciders: Node[] = [];
  condition.walk((node) => {
    if (node.kind !== 'name' && node.kind !== 'member') return true;
    const isKey = node.field === 'attribute' || (node.field === 'name' && node.parent?.kind === 'pair');
    // What a tool says of itself, as in `tool.readOnly`, is the same on every turn.
    if (isKey || isOfItem(node, condition)) return false;
    if (namesMode(node)) {
      deciders.push(node);
      return false;
    }
    const values = depth < MAX_INDIRECTIONS ? valuesOf(node, step) : [];
    deciders.push(...values.flatMap((value) => decidersIn(value, step, depth + 1)));
    // The `mode` of `mode.name` is looked at next, and the `state.mode` of a longer chain is not.
    return node.kind === 'member' && unwrap(node.children[0] ?? node).kind !== 'member';
  });
  return deciders;
}

/** Whether a name or a member starts with a loop's variable, or with a parameter of the condition's own callback. */
function isOfItem(node: Node, condition: Node): boolean {
  const definitions = bindingOf(rootOf(node))?.definitions ?? [];
  return definitions.some(
    (each) => each.kind === 'element' || (each.kind === 'parameter' && condition.contains(each.node)),
  );
}

function namesMode(node: Node): boolean {
  const isConstant = /(^|\.)[A-Z_]+$/.test(node.text) || /^[A-Z]/.test(rootOf(node).text);
  if (isConstant) return false;
  const operands = node.parent?.kind === 'binary' ? node.parent.children : [];
  const isCompared = operands.some(({ kind, text }) => kind === 'string' || /^\d+$/.test(text));
  const name = wordsOf(node);
  return MODE.test(name) || QUESTION.test(name) || (STATE.test(name) && isCompared);
}

/** The `a` of `a.b.c`. */
function rootOf(node: Node): Node {
  return node.kind === 'member' && node.children[0] ? rootOf(node.children[0]) : node;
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
