// The expressions that one list, or one run of statements, puts together into a text.
import { usesOf } from '../../flow/writes';
import type { Node } from '../../syntax/node';
import { callAround, callOf, callOn, isJoinOf, targetOf, valueOf } from '../../syntax/shapes';
import { constantOf } from '../../syntax/strings';
import { statementOf } from '../../edit/statements';
import { readMessage } from '../trace/messages';
import { spreadListing, statementListing, type Listing } from './listing';

/** One of the expressions that a join, a run of pushes or a run of `+=` puts together. */
export interface Item {
  expression: Node;
  /** The element, argument or statement to remove if nothing of it is left. */
  removable: Node | undefined;
  listing?: Listing | undefined;
}

export interface Run {
  items: Item[];
  separator: string;
  /** The finished text, where it is known to be made of these items and no others. */
  whole?: Node | undefined;
}

export function runAround(node: Node): Run | undefined {
  const element = node.parent?.kind === 'spread' ? node.parent : node;
  const run = element.parent?.kind === 'list' ? listRun(element.parent) : statementRun(statementOf(node));
  return run?.items.some(({ expression }) => expression === node) ? run : undefined;
}

function listRun(list: Node): Run | undefined {
  if (list.children.length < 2 || readMessage(list) || list.parent?.operator === '%') return undefined;
  const call = callOn(list) ?? callAround(list);
  const join = call?.name === 'join' ? call : undefined;
  const glue = list.file.python ? join?.receiver : join?.args[0];
  return { items: itemsIn(list), separator: (glue && constantOf(glue)) ?? '\n', whole: join?.node };
}

function statementRun(statement: Node): Run | undefined {
  const own = additionIn(statement);
  if (!own) return undefined;
  const siblings = statement.parent!.children;
  const continues = (index: number): boolean => additionIn(siblings[index])?.target === own.target;
  let [first, last] = [siblings.indexOf(statement), siblings.indexOf(statement)];
  while (continues(first - 1)) first--;
  while (continues(last + 1)) last++;
  const added = siblings.slice(first, last + 1).flatMap((each) => additionIn(each)!.items);
  const { separator } = own;

  // The heading of a listing may be in the value that the list or the string starts with.
  const start = added.some(({ listing }) => listing) ? siblings[first - 1]?.all('assignment')[0] : undefined;
  const [target, value] = start && statementOf(start) === siblings[first - 1] ? [targetOf(start), valueOf(start)] : [];
  if (!value || target?.text !== own.target || (value.kind === 'list') !== (separator !== ''))
    return { items: added, separator };
  const head = value.kind === 'list' ? itemsIn(value) : [{ expression: value, removable: undefined }];
  const [use, another] = usesOf(target).filter(
    (each) => each !== target && (each.start < start!.start || each.start >= siblings[last]!.end),
  );
  const text = !use || value.kind !== 'list' ? use : isJoinOf(use) ? (callOn(use) ?? callAround(use))!.node : undefined;
  return { items: [...head, ...added], separator, whole: another ? undefined : text };
}

function itemsIn(list: Node): Item[] {
  const target = list.parent?.kind === 'assignment' ? targetOf(list.parent) : undefined;
  return list.children.map((element) => itemOf(element, element, spreadListing(element, target)));
}

function itemOf(expression: Node, removable: Node, listing: Listing | undefined): Item {
  return { expression: listing?.items ?? expression, removable, listing };
}

/** What `text += …` or `lines.push(…)` adds. The body of an `if` without braces counts as the whole statement. */
function additionIn(statement: Node | undefined): { target: string; items: Item[]; separator: string } | undefined {
  const listing = statement && statementListing(statement);
  if (listing) {
    const separator = listing.breaks.join('') ? '' : '\n';
    return { target: listing.target!.text, items: [itemOf(listing.items, statement, listing)], separator };
  }
  const isShortIf = statement?.type === 'if_statement' && !statement.child('alternative');
  const inner = isShortIf ? statement.child('consequence') : statement;
  const expression = inner?.type === 'expression_statement' ? inner.children[0] : undefined;
  if (!expression) return undefined;
  const own = isShortIf ? statement.start : '';
  if (expression.kind === 'assignment' && expression.operator === '+=') {
    const items = [{ expression: valueOf(expression)!, removable: statement }];
    return { target: targetOf(expression)!.text + own, items, separator: '' };
  }
  const call = callOf(expression);
  if (!call?.receiver || !/^(push|append)$/.test(call.name)) return undefined;
  const items = call.args.map((arg) =>
    itemOf(arg, call.args.length > 1 ? arg : statement!, spreadListing(arg, call.receiver)),
  );
  return { target: call.receiver.text + own, items, separator: '\n' };
}
