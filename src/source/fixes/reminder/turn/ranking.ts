// The places that may hold the user's message, nearest to the prompt first.
import type { Evidence } from '../../../../core/model/evidence';
import type { Workspace } from '../../../semantic/workspace';
import { isSameFile } from '../../../syntax/file';
import { bodyAround } from '../../../syntax/shapes';
import { decode } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { isString } from '../passage/characters';
import { groupsIn, type MessagePlace } from './places';
import { functionsCalledBy, type Use } from './uses';

const MAKES_MESSAGE = /["'](user|human|user_input)["']|(Human|User)(Message|Content)|add_?user|\.USER\b/i;
/** Searching every function of more files would take longer than the run that it prepares. */
const MAX_FILES = 80;
/** A message with more fixed characters than this is the program's own. */
const LONGEST_TEXT_AROUND = 60;
/** Only so many of the functions that use the prompt have their callees searched too. */
const MAX_CALLERS_SEARCHED = 12;

/** Those in the functions that use the prompt, in the ones that they call, and on the recorded stacks. */
export function nearGroups(workspace: Workspace, uses: Use[], evidence: Evidence | undefined): MessagePlace[][] {
  const onStack = bodiesOnStacks(workspace, evidence);
  const own = uses.map(({ body }) => body);
  const running = own.filter((body) => onStack.includes(body));
  // A builder that makes the whole list has returned by the time of the request, so it is on no stack.
  const nearestRunning = own.findIndex((body) => onStack.includes(body));
  const builders = nearestRunning < 0 ? own : own.slice(0, nearestRunning);
  const called = own.slice(0, MAX_CALLERS_SEARCHED).flatMap(functionsCalledBy);
  return ranked([...new Set([...builders, ...running, ...own, ...called, ...onStack])]);
}

/** Those anywhere else in the project. Only a run can tell which of them matter. */
export function farGroups(workspace: Workspace, near: MessagePlace[][], like: Node): MessagePlace[][] {
  const files = workspace
    .files()
    .filter((file) => file.grammar && file.language === like.file.language && !file.isTest)
    .filter((file) => file.isExample === like.file.isExample && MAKES_MESSAGE.test(file.text));
  const bodies = files.slice(0, MAX_FILES).flatMap(({ root }) => [root, ...root.all('function')]);
  return ranked(bodies).filter((group) => !near.includes(group));
}

/** The groups of places in these functions. Those with fixed text come last, since that is seldom the user's. */
function ranked(bodies: Node[]): MessagePlace[][] {
  const groups = bodies.flatMap(groupsIn);
  return [...groups.filter((group) => !isWrittenOut(group)), ...groups.filter(isWrittenOut)];
}

function isWrittenOut([first]: MessagePlace[]): boolean {
  const words = first && isString(first.text) ? decode(first.text) : undefined;
  return words !== undefined && (!words.holes.length || words.text.length > LONGEST_TEXT_AROUND);
}

function bodiesOnStacks(workspace: Workspace, evidence: Evidence | undefined): Node[] {
  const frames = evidence?.stacks?.flat() ?? evidence?.sentFrom ?? [];
  const files = frames.length ? workspace.files().filter(({ grammar }) => grammar) : [];
  return frames.flatMap((frame) => {
    const file = files.find((each) => isSameFile(each, frame.file));
    const lines = file?.text.split('\n', frame.line) ?? [];
    const start = lines.slice(0, -1).join('\n').length + 1 + (lines.at(-1)?.search(/\S/) ?? 0);
    return file ? [bodyAround(file.root.at(start))] : [];
  });
}
