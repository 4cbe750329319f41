// Whether code gives the same value at another place. A trial shows that only for the paths that it takes.
import { refuse } from '../../../edit/refusal';
import { STEPS, trace } from '../../../flow/trace';
import { bindingOf } from '../../../semantic/scopes';
import { loopsAround } from '../../../syntax/control';
import { statementOf } from '../../../syntax/layout';
import { bodyAround, isConstructor } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { writesTo } from '../../../flow/writes';
import { quote } from '../../../syntax/words';
import { valuesIn, type PassageCut } from '../passage/passage';
import { conditionsOf, dependsOnValue } from '../passage/values';

/**
 * Refuses where the passage's code could give another value at `at`: it is under a condition, in a `try`, or made only
 * once.
 */
export function checkSameValue({ movedNode, parts }: PassageCut, isClock: boolean, at: Node): void {
  const values = valuesIn(parts).map(({ node }) => node);
  // A condition may be what makes an argument safe to read.
  const readsArgument = (value: Node): boolean =>
    trace(value, STEPS.nearby).some(({ write }) => write?.kind === 'parameter');
  const needsItsCondition = (): boolean =>
    conditionsOf(movedNode).length > 0 &&
    values.some((value) => dependsOnValue(movedNode, value) || readsArgument(value));
  // A clock can be read anywhere.
  if (isClock && !needsItsCondition()) return;
  const home = bodyAround(movedNode);
  const isElsewhere = bodyAround(at) !== home;
  const calls = values.flatMap((value) => value.all('call'));

  const shared = conditionsOf(at);
  const isGuardOfBoth = (condition: Node): boolean => !isElsewhere && !statementOf(condition).contains(movedNode);
  if (conditionsOf(movedNode).some((condition) => !shared.includes(condition) && !isGuardOfBoth(condition))) {
    refuse('The prompt has this text only under a condition that cannot move with it.');
  }
  const guard = movedNode.closest(({ kind, type }) => kind === 'function' || type === 'try_statement');
  if (guard?.type === 'try_statement' && !guard.contains(at) && calls.length) {
    refuse('Errors of this text are caught where the prompt is built.');
  }
  const runsOnce = home.kind === 'function' ? isConstructor(home) : !loopsAround(movedNode).length;
  if (runsOnce && isElsewhere && calls.length) refuse('The value is made once, and would be made for each message.');
}

/** Refuses where the program changes what the text reads between making the message and building the prompt. */
export function checkUpToDate({ movedNode, parts }: PassageCut, message: Node, builds: Node[]): void {
  const body = bodyAround(message);
  const home = bodyAround(movedNode);
  const build = builds.find((use) => bodyAround(use) === body && use.start > message.start);
  const isBetween = (write: Node): boolean => {
    if (bodyAround(write) === home && home !== body) return write.end <= movedNode.start;
    return build !== undefined && bodyAround(write) === body && write.end > message.start && write.end <= build.start;
  };
  // A variable of either function takes its statements along.
  const isShared = (node: Node): boolean => {
    const scope = bindingOf(node)?.scope;
    if (node.kind === 'member') return /^(this|self)\.#?\w+$/.test(node.text);
    return scope !== undefined && !home.contains(scope) && !body.contains(scope);
  };
  const read = valuesIn(parts).flatMap(({ node }) => trace(node, STEPS.nearby).map((step) => step.node));
  for (const variable of [...valuesIn(parts).flatMap(({ node }) => node.all('name')), ...read].filter(isShared)) {
    if (writesTo(variable).some(({ node }) => isBetween(node)))
      refuse(`${quote(variable)} changes after the message is made.`);
  }
}
