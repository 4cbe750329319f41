// A trace says what may reach a prompt. These checks find the trails on which the value may well not arrive.
import { frameOf } from '../flow/calls';
import type { FlowStep } from '../flow/step';
import { chainOf, isFromCaller, startOf } from '../flow/trace';
import { isItem } from '../flow/writes';
import { messageOf } from '../prompt/messages';
import { followsHistory, isNotice } from '../prompt/positions';
import { requestNodesIn, requestOf } from '../prompt/requests';
import { literalOf } from '../semantic/constants';
import { bindingOf } from '../semantic/scopes';
import { conditionsAround, guardsBefore, loopsAround } from '../syntax/control';
import { callAround, callOf, isSlice, returnsOf, unwrap } from '../syntax/shapes';
import type { Node } from '../syntax/tree';

const CUTS_TEXT = /^(slice|substring|substr|r?split|splitlines|partition|match|exec|parse|loads|safe_load)$/;
const SYSTEM_ROLE = /^['"`](system|developer)['"`]$|\.SYSTEM$|^SystemMessage$/i;

const DOUBTS = [passesUserTurn, isLogged, isCutAgain, failsRoleTest, isInLateMessage, isInForeignObject, passesModel];

export function isDoubtful(step: FlowStep): boolean {
  const chain = chainOf(step);
  return DOUBTS.some((doubt) => doubt(chain));
}

/** Whether callers that the trace did not come through hand the value in. How often they make a new one is not seen. */
export function comesFromCaller(step: FlowStep): boolean {
  return chainOf(step).some(isFromCaller);
}

/** Whether the value is in a table of all that a template may ask for, which a loop offers to it one by one. */
export function fillsAnyPlaceholder(step: FlowStep): boolean {
  const chain = chainOf(step);
  if (!chain.some(({ node }) => node.kind === 'object')) return false;
  return chain.some(({ node }) => {
    const call = callAround(node);
    if (!call || !/^replace/.test(call.name) || call.args[1] !== node) return false;
    const names = call.args[0]?.all('name') ?? [];
    return names.some((name) => bindingOf(name)?.definitions[0]?.kind === 'element');
  });
}

/** Whether the value is made where the prompt is, in what that code calls, or as the program starts. */
export function isMadeForPrompt(step: FlowStep): boolean {
  const builder = startOf(step).node.closest('function');
  return chainOf(step).every(({ node, frame }) => {
    const fn = node.closest('function');
    return !fn || builder?.contains(fn) === true || frameOf(fn, frame) !== undefined;
  });
}

/** Whether the value passes through a request to a model. What comes out is the reply, and not the value. */
function passesModel(chain: FlowStep[]): boolean {
  const isRequest = (node: Node): boolean =>
    requestNodesIn(node.file).includes(node) && requestOf(node)?.messages !== undefined;
  const sends = (fn: Node): boolean =>
    requestNodesIn(fn.file).some((call) => call.closest('function') === fn && requestOf(call)?.api);
  return chain.some(({ node, frame }) => isRequest(node) || (frame !== undefined && sends(frame.fn)));
}

/**
 * Whether the value is in a user's message. Code that picks the system prompt from all messages only seems to read it.
 */
function passesUserTurn(chain: FlowStep[]): boolean {
  return chain.some(({ node }) => messageOf(node)?.role === 'user');
}

/**
 * Whether the value is appended to a list that grows across the passes of a loop. Later passes read it back unchanged.
 */
function isLogged(chain: FlowStep[]): boolean {
  return chain.some(({ write, next }) => {
    if (!next || (write?.kind !== 'insert' && write?.kind !== 'append')) return false;
    const isAdded = write.kind === 'append' || write.node.kind === 'call';
    const declaration = bindingOf(write.target)?.definitions[0]?.node;
    if (!isAdded || !declaration) return false;
    return loopsAround(write.node).some((loop) => loop.contains(next.node) && !loop.contains(declaration));
  });
}

/**
 * Whether the value is a field of an object that a caller got elsewhere. The trace may confuse objects with fields of
 * one name.
 */
function isInForeignObject(chain: FlowStep[]): boolean {
  return chain.some((step) => isFromCaller(step) && step.path.some((key) => !isItem(key)) && !isBuiltHere(step.node));
}

function isBuiltHere(argument: Node): boolean {
  const value = literalOf(argument);
  return /^(object|list|call)$/.test(value.kind);
}

/** The value is put into a longer text, of which only a part goes on. */
function isCutAgain(chain: FlowStep[]): boolean {
  const text = chain.findIndex(({ node }) => node.kind === 'string');
  return text >= 0 && chain.slice(text).some(({ node }) => CUTS_TEXT.test(callOf(node)?.name ?? '') || isSlice(node));
}

/** Whether the value has to pass a test for the system role, and nothing gives it that role. */
function failsRoleTest(chain: FlowStep[]): boolean {
  const test = chain.findIndex(({ node }) => conditionsFor(node).some((condition) => testsRole(condition, chain)));
  if (test < 0) return false;
  return !chain.slice(0, test).some(({ node }) => callAround(node)?.args.some(({ text }) => SYSTEM_ROLE.test(text)));
}

function conditionsFor(node: Node): Node[] {
  const call = callOf(node);
  if (call && /^(filter|find)$/.test(call.name)) return call.args;
  if (node.kind === 'comprehension') return node.children.filter(({ type }) => type === 'if_clause');
  return [...conditionsAround(node), ...guardsBefore(node)];
}

/** Whether a condition compares the role of what is on the chain, or a role that a caller gives, with `system`. */
function testsRole(condition: Node, chain: FlowStep[]): boolean {
  if (!/system|developer/i.test(condition.text)) return false;
  const isAboutValue = (operand: Node): boolean => {
    const binding = bindingOf(operand.all('name')[0] ?? operand);
    const isGiven = operand.kind === 'name' && binding?.definitions[0]?.kind === 'parameter';
    return binding !== undefined && (isGiven || chain.some(({ node }) => bindingOf(node) === binding));
  };
  const comparisons = [
    ...condition.all('binary').map(({ children }) => children),
    ...condition.all('call').map((call) => callOf(call)?.args ?? []),
  ];
  return comparisons.some((sides) => sides.some(({ text }) => SYSTEM_ROLE.test(text)) && sides.some(isAboutValue));
}

/** Whether the value is in a system message that a helper makes, and that the caller adds behind the history. */
function isInLateMessage(chain: FlowStep[]): boolean {
  const [first] = chain;
  const message = first && startOf(first).node.closest((node) => messageOf(node) !== undefined);
  const helper = message?.closest('function');
  if (!helper || !returnsOf(helper).some((value) => unwrap(value) === message)) return false;
  const argument = chain.find(({ write }) => write?.kind === 'parameter' && write.node.closest('function') === helper);
  const call = argument && callAround(argument.node);
  return call !== undefined && (followsHistory(call.node) || isNotice(call.node));
}
