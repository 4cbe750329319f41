// Every window on a history's way to the request. One that still slides would undo the steps of the others.
import type { Evidence } from '../../../core/model/evidence';
import { traceOutline } from '../../flow/trace';
import { ingredientsOf } from '../../flow/values';
import { isHistory } from '../../prompt/messages';
import { trimsIn } from '../../prompt/windows';
import { workspaceOf } from '../../semantic/workspace';
import { callOf, classOf, nameOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { sendersOf } from '../senders';
import { LIBRARY_WINDOW } from './library';
import { removalAt } from './removal';
import { keepsTail, sliceAt } from './slice';
import { queryAt } from './sql';

/** The blamed window comes first. */
export function windowsOnTheWay(blamed: Node, evidence: Evidence | undefined): Node[] {
  const histories = sendersOf(blamed, evidence).flatMap(({ messages }) => messages ?? []);
  const traced = histories.flatMap((messages) => trimsIn(traceOutline(messages))).map(({ window }) => window.node);
  const isWindow = blamed.kind === 'loop' || sliceAt(blamed) !== undefined || isCountedWindow(blamed);
  const direct = [...(isWindow ? [blamed] : windowsIn(blamed)), ...traced];
  const found = direct.length ? direct : inFilesOf(histories);
  const read = [...found, ...found.flatMap(inOtherImplementations)];
  const all = [...read, ...read.flatMap(capsOfStore)].map((node) => queryAt(node)?.string ?? node);
  // A loop that drops a question and then its answer is one window.
  const placeOf = (node: Node): Node => removalAt(node)?.guard ?? node;
  return all.filter((node, index) => all.findIndex((other) => placeOf(other) === placeOf(node)) === index);
}

/** The trace can lose its way, as through a dataclass. Then the only window in the files on that way is tried. */
function inFilesOf(histories: Node[]): Node[] {
  const files = new Set(histories.flatMap(ingredientsOf).map(({ file }) => file));
  const windows = [...files].flatMap(({ root }) => windowsIn(root));
  return windows.length === 1 ? windows : [];
}

/** The same method of the other classes, since a setting may choose between several stores. */
function inOtherImplementations(window: Node): Node[] {
  const method = window.closest('function');
  const name = method && classOf(method) ? nameOf(method) : '';
  if (!method || !/histor|messages|recent|window|turns/i.test(name)) return [];
  return workspaceOf(window.file)
    .filesWith(name)
    .filter((file) => !file.isTest && file.language === window.file.language)
    .flatMap(({ root }) => root.all('function'))
    .filter((other) => other !== method && classOf(other) && nameOf(other) === name)
    .flatMap(windowsIn);
}

/** What deletes old messages in the class or file that the window reads them from. */
function capsOfStore(window: Node): Node[] {
  const table = queryAt(window)?.table;
  const ownList = sliceAt(window)?.list.text;
  return windowsIn(window.closest('class') ?? window.file.root).filter((node) => {
    const query = queryAt(node);
    if (query) return query.deletes && query.table === table;
    const list = (removalAt(node) ?? sliceAt(node))?.list;
    return list !== undefined && (list.text === ownList || isHistory(list)) && deletes(node, list);
  });
}

function deletes(window: Node, list: Node): boolean {
  const target = window.closest('assignment')?.children[0]?.text.replace(/\[:\]$/, '');
  const isInPlace = window.type === 'delete_statement' || callOf(window)?.name === 'splice';
  return isInPlace || target === list.text || removalAt(window) !== undefined;
}

function windowsIn(scope: Node): Node[] {
  const found: Node[] = [];
  scope.walk((node) => {
    if (!isCountedWindow(node)) return true;
    found.push(node);
    return false;
  });
  return found;
}

function isCountedWindow(node: Node): boolean {
  const slice = sliceAt(node);
  if (slice && keepsTail(slice)) return true;
  const isLibrary = node.kind === 'call' && LIBRARY_WINDOW.test(callOf(node)?.name ?? '');
  return isLibrary || removalAt(node) !== undefined || queryAt(node) !== undefined;
}
