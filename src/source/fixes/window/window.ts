// Makes a sliding window move in steps, so that the requests between two cuts start alike.
//
//   before: history[-n:]
//   after:  history[-(n + len(history) % n):]
import type { Evidence } from '../../../core/model/evidence';
import { addHelper } from '../../edit/helper';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { ingredientsOf } from '../../flow/values';
import type { Remedies } from '../../site';
import { bodyAround, callOf, entriesOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { offer, type ProposedFix } from '../offer';
import { stepBudgetLoop, stepCollectingLoop } from './budget';
import { LIBRARY_WINDOW, stepLibraryWindow } from './library';
import { windowsOnTheWay } from './places';
import { countsMessages, removalAt, stepRemoval } from './removal';
import type { Stepping } from './size';
import { sliceAt, stepSlice } from './slice';
import { queryAt, stepQuery } from './sql';
import { turnStartHelper } from './turn-start';

const KEEPS_MORE =
  'The model, and any other reader of this window, gets at least as much history as before and up to twice as much.';
const BY_HAND = "Let the history grow to twice its size, then drop the older half at once, at a user's turn.";
/** `role === 'user'`, `instanceof HumanMessage` or `isinstance(m, ToolMessage)`. */
const TESTS_ROLE = /[=!]==? *["'](user|human|tool)["']|(instanceof |isinstance\(.*, )\(?(Human|Tool)Message/;

export function stepWindow(blamed: Node, evidence: Evidence | undefined): Remedies {
  const windows = windowsOnTheWay(blamed, evidence);
  const stepAll = (plan: EditPlan, { staysWithinLimit = false, findsTurns = false } = {}): void => {
    const turnFinder = (near: Node): string => addHelper(plan, near, turnStartHelper(near, evidence));
    const stepping: Stepping = { plan, staysWithinLimit, declared: [], ...(findsTurns && { turnFinder }) };
    const [first, ...others] = windows;
    step(stepping, first ?? refuse('Cacheblame did not find where the history is cut.'));
    for (const other of others) plan.tentatively(() => step(stepping, other));
  };
  const needsTurns = windows.some(maySplitToolCalls);
  const plain: ProposedFix = {
    id: 'step-window',
    title: 'Trim the history in steps',
    note: KEEPS_MORE,
    write: (plan) => stepAll(plan),
  };
  const atTurns: ProposedFix = {
    id: 'step-window-at-turns',
    title: "Trim the history in steps, at a user's turn",
    note: `${KEEPS_MORE} Each tool call stays with its result, so a long run of tool calls adds to that.`,
    write: (plan) => stepAll(plan, { findsTurns: true }),
  };
  const withinLimit: ProposedFix = {
    id: 'step-window-within-limit',
    title: 'Trim the history in steps, within its old limit',
    note: 'For a limit that must not be passed. A full window is cut to half its size.',
    loss: { kind: 'history', message: 'After each cut, the model has as little as half the history that it had.' },
    write: (plan) => stepAll(plan, { staysWithinLimit: true, findsTurns: needsTurns }),
  };
  return offer([...(needsTurns ? [] : [plain]), atTurns, withinLimit], { reason: BY_HAND });
}

function step(stepping: Stepping, window: Node): void {
  const query = queryAt(window);
  if (query) return stepQuery(stepping, query);
  const removal = removalAt(window);
  if (removal)
    return countsMessages(removal) ? stepRemoval(stepping, window, removal) : stepBudgetLoop(stepping, removal);
  const slice = sliceAt(window);
  if (slice) return stepSlice(stepping, slice);
  if (window.kind === 'loop') return stepCollectingLoop(stepping, window);
  const call = callOf(window);
  if (call && LIBRARY_WINDOW.test(call.name)) return stepLibraryWindow(stepping, call);
  refuse('This window is kept by code that Cacheblame cannot step.');
}

/** The list holds tool results, and the code that cuts it does not look at roles. */
function maySplitToolCalls(window: Node): boolean {
  const list = (removalAt(window) ?? sliceAt(window))?.list;
  const scope = bodyAround(window);
  const checksRoles = TESTS_ROLE.test(scope.text);
  if (!list || checksRoles) return false;
  return ingredientsOf(list).some(isToolResult);
}

function isToolResult(node: Node): boolean {
  if (node.kind !== 'object') return callOf(node)?.name === 'ToolMessage';
  return entriesOf(node).some(({ value }) => /^["'](tool|tool_result|function_call_output)["']/.test(value.text));
}
