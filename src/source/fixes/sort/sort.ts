// Sorts tools, or a listing, on a copy and by code point: a locale's order differs between machines.
import { isSorted } from '../../flow/order';
import type { Remedies, Site } from '../../site';
import type { Node } from '../../syntax/node';
import { callAround, callOf, unwrap } from '../../syntax/shapes';
import { Plan } from '../../edit/plan';
import { operand, styleOf } from '../../edit/style';
import { attempt, firstSafe, Refusal, refuse } from '../../edit/refusal';
import { access } from '../tools';
import { whereJoined, whereListed, type Order, type Sort } from './places';
import { whereSent } from './sent';

export function sortOnCopy(site: Site, node: Node): Remedies {
  const isTools = site.cause === 'tools-reordered';
  // Tools are sorted last, after every source has added its own. A listing is sorted before it is cut short.
  const finders = isTools ? [whereSent, whereListed] : [whereListed, whereJoined];
  const edits = attempt(() =>
    firstSafe(
      finders.map((find) => () => {
        const plan = new Plan();
        const sorts = find(node).filter(({ list }) => !isSorted(unwrap(list)));
        if (!sorts.length) refuse('Cacheblame could not tell where this list is complete, or what to sort it by.');
        for (const sort of sorts) write(plan, sort);
        return plan.finish();
      }),
    ),
  );
  const subject = isTools ? 'tools' : 'items';
  if (edits instanceof Refusal) {
    const { python, language } = styleOf(node.file);
    const order: Order = isTools ? 'name' : 'item';
    const code = python
      ? `sorted(${subject}${pythonKey(order, node)})`
      : `[...${subject}].sort(${comparison(order, node)})`;
    return { fixes: [], advice: { reason: edits.message, code, language } };
  }
  const title = isTools ? 'Sort the tools' : 'Sort the listing';
  const note = `The order no longer depends on where the ${subject} come from. The first request afterwards misses the cache once.`;
  return { fixes: [{ id: 'sort', title, note, edits, automatic: site.severity !== 'hint' }] };
}

const BY_KEY = '.sort(([a], [b]) => (a < b ? -1 : 1))';

function write(plan: Plan, { list, order }: Sort): void {
  const call = callOf(list);
  if (order === 'values') {
    const source = (call!.args[0] ?? call!.receiver!).text;
    const entries = call!.args[0] ? `Object.entries(${source})` : `[...${source}]`;
    const code = list.file.python
      ? `[value for _, value in sorted(${source}.items())]`
      : `${entries}${BY_KEY}.map(([, value]) => value)`;
    return plan.replace(list, code);
  }
  if (list.file.python) {
    const around = callAround(list);
    if (list.field === 'arguments') return plan.wrap(list, '(sorted', ')');
    if (around?.callee.text !== 'list') return plan.wrap(list, 'sorted(', `${pythonKey(order, list)})`);
    plan.replace(around.callee, 'sorted');
    return plan.insert(list.file, list.end, pythonKey(order, list));
  }
  if (order === 'key') return plan.wrap(list, 'Object.fromEntries(Object.entries(', `)${BY_KEY})`);
  const [open, close] = operand(list) === list.text ? ['', ''] : ['(', ')'];
  const sort = `.sort(${comparison(order, list)})`;
  // A list that nothing else holds needs no copy.
  const isFresh =
    list.kind === 'list' || /^(map|flatMap|filter|concat|readdir(Sync)?|glob(by)?(Sync)?)$/.test(call?.name ?? '');
  const mayBeAbsent = list.file.text.startsWith('?.', list.end) || (list.kind === 'member' && list.text.includes('?.'));
  if (mayBeAbsent) plan.wrap(list, open, `${close}?.slice()${sort}`);
  else if (isFresh) plan.wrap(list, open, close + sort);
  else plan.wrap(list, `[...${open}`, `${close}]${sort}`);
}

function pythonKey(order: Order, near: Node): string {
  if (Array.isArray(order)) return `, key=lambda tool: ${access('tool', order, styleOf(near.file))}`;
  if (order === 'name') return ', key=lambda item: item.name';
  return order === 'first' ? ', key=lambda item: item[0]' : order === 'text' ? ', key=str' : '';
}

function comparison(order: Order, near: Node): string {
  const keyOf = (item: string): string => {
    if (Array.isArray(order)) return access(item, order, styleOf(near.file));
    return order === 'text' ? `JSON.stringify(${item})` : order === 'first' ? `${item}[0]` : `${item}.name`;
  };
  return order === 'item' ? '' : `(a, b) => (${keyOf('a')} < ${keyOf('b')} ? -1 : 1)`;
}
