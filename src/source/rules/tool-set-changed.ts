import { cadenceOf } from '../flow/cadence';
import { frameOf } from '../flow/calls';
import { trace, type Step } from '../flow/trace';
import type { Sink } from '../prompt/sinks';
import type { Site } from '../site';
import { bindingOf } from '../symbols/scopes';
import { conditionOf, conditionsAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import { argumentFor, callOf, memberOf, returnsOf, unwrap } from '../syntax/shapes';
import { quote, wordsOf } from '../syntax/words';
import { PLACES, siteOnFlow } from './report';

/** Code that decides which tools are in a list. */
export interface Choice {
  node: Node;
  conditions: Node[];
  step: Step;
}

const MODE = /\b(mode|phase|stage|planning|plan mode|read ?only|intent|step number)\b|^(state|step|plan|turn)$/;
const QUESTION = /^(query|question|(user|last|latest) (message|input|text|query))$/;

/** A tool list that depends on a mode or on the question. Tools come first, so a change loses the whole cache. */
export function toolSetChanged(_sink: Sink, flow: Step[]): Site[] {
  return choicesIn(flow).flatMap((choice) => {
    const deciders = choice.conditions.flatMap((condition) => decidersIn(condition, choice.step, 0));
    const decider = deciders.find((node) => !isFixed(node));
    if (!decider) return [];
    const cadence = cadenceOf(choice.step);
    if (cadence === 'process') return [];
    const message = `The tool list depends on ${quote(decider)}. Tools come first in a prompt, so each change loses the whole cache. Send the same tools always, and refuse a forbidden one when it is called.`;
    const severity = cadence === 'turn' ? 'warning' : 'hint';
    return [siteOnFlow(choice.node, choice.step, PLACES.tools, { cause: 'tool-set-changed', severity, message })];
  });
}

export function choicesIn(flow: Step[]): Choice[] {
  return flow.flatMap((step) => {
    if (step.rendered || step.path.some((key) => !/^(\d+|tools)$/i.test(key)) || isInsideTool(step)) return [];
    return choicesAt(step).flatMap(([node, conditions]) => (conditions.length ? [{ node, conditions, step }] : []));
  });
}

function choicesAt({ node, write, next }: Step): [Node, Node[]][] {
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
    const conditions = conditionsAround(node).filter(({ parent }) => !next || !parent!.contains(next.node));
    choices.push([write?.kind === 'insert' ? write.node : node, conditions]);
  }
  return choices;
}

/** A choice within one tool's definition leaves the set of tools as it is. */
function isInsideTool(step: Step): boolean {
  for (let each: Step | undefined = step; each?.next; each = each.next) {
    const { parent } = each.node;
    if (parent?.kind === 'pair' && each.next.path.length === 0 && each.next.node.contains(each.node)) return true;
  }
  return false;
}

/** The mode-like names that a condition reads, also through the variables and helpers that it uses. */
function decidersIn(condition: Node, step: Step, depth: number): Node[] {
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
    const isConstant = /^[A-Z_]+$/.test(node.text.split('.').at(-1)!) || /^[A-Z]/.test(root.text);
    if (!isConstant && (MODE.test(name) || QUESTION.test(name))) {
      deciders.push(node);
      return false;
    }
    if (depth < 2) deciders.push(...valuesOf(node, step).flatMap((value) => decidersIn(value, step, depth + 1)));
    return (
      node.kind === 'member' &&
      unwrap(node.children[0]!).kind !== 'member' &&
      !/^(state|step|plan|turn)$/.test(root.text)
    );
  });
  return deciders;
}

function valuesOf(node: Node, step: Step): Node[] {
  return node.symbols.definitions(node).flatMap(({ kind, node: place, value }) => {
    if (kind === 'parameter') {
      const frame = frameOf(place.closest('function'), step.frame);
      return (frame && argumentFor(frame.call, frame.fn, place)) ?? [];
    }
    if (!value || kind !== 'value' || value.end - value.start > 400) return [];
    return value.kind === 'function'
      ? returnsOf(value)
      : node.kind === 'name' && place.closest('function')
        ? [value]
        : [];
  });
}

/** A setting that is read once, or a constant that only ever has one value. */
function isFixed(decider: Node): boolean {
  if (/^(process\.env|os\.environ|args|argv|settings)\./.test(decider.text)) return true;
  const flow = trace(decider, 60);
  const leaves = flow.filter((step) => !flow.some(({ next }) => next === step));
  const isStartUp = ({ node }: Step): boolean =>
    !node.closest('function') && !node.closest('class') && !node.closest('loop');
  const isConstant = flow.every(({ write }) => !write || write.target.symbols.definitions(write.target).length <= 1);
  const isMutable = flow.some(({ path }) => path.length > 0) && !flow.some(({ node }) => /\benv|argv/.test(node.text));
  return (
    flow.length > 1 &&
    isConstant &&
    !isMutable &&
    leaves.every(isStartUp) &&
    new Set(leaves.map(({ write }) => write?.target)).size >= leaves.length - 1 &&
    !flow.some(({ write }) => write?.kind === 'parameter' && flow.filter((other) => other.write === write).length > 1)
  );
}
