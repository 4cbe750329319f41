// Sorts tools, or a listing, on a copy and by code point: a locale's order differs between machines.
import { isSorted } from '../flow/order';
import type { Remedies, Site } from '../site';
import type { Node } from '../syntax/node';
import { callAround, callOf, callOn, entryOf, nameOf, unwrap, wrapped } from '../syntax/shapes';
import type { Workspace } from '../workspace';
import { Plan } from './edit/plan';
import { operand, styleOf } from './edit/style';
import { attempt, firstSafe, Refusal, refuse } from './refusal';
import { access, toolListOf } from './tools';
import { ingredientsOf, sourcesOf } from './trace/backward';
import { firstStep, follow, type Step } from './trace/forward';
import { sendingAround } from './trace/request';
import { usesAnywhere } from './trace/uses';

/** What to compare: the items, an attribute or keys of them, their whole text, or the keys of an object. */
type Order = { by: 'item' | 'name' | 'first' | 'text' | 'key' } | { by: 'path'; path: string[] };

interface Sort {
  list: Node;
  order: Order;
  /** A list that nothing else holds needs no copy. */
  isFresh?: boolean;
}

const LISTS_NAMES = /^(readdir(Sync)?|listdir|iterdir|[ir]?glob(by)?(Sync)?)$/;

export function sortOnCopy(workspace: Workspace, site: Site, node: Node): Remedies {
  const isTools = site.cause === 'tools-reordered';
  const last = (): Sort[] => (isTools ? whereSent(workspace, node) : whereJoined(workspace, node));
  const first = (): Sort[] => whereListed(workspace, node);
  const edit = (find: () => Sort[]) => () => {
    const plan = new Plan();
    const sorts = find().filter(({ list }) => !isSorted(unwrap(list)));
    if (!sorts.length) refuse('Cacheblame could not tell where this list is complete, or what to sort its items by.');
    for (const sort of sorts) plan.wrap(sort.list, ...around(sort));
    return plan.finish();
  };
  // Tools are sorted last, after every source has added its own. A listing is sorted before it is cut short.
  const edits = attempt(() => firstSafe((isTools ? [last, first] : [first, last]).map(edit)));
  const subject = isTools ? 'tools' : 'items';
  if (edits instanceof Refusal) {
    const [before, after] = around({ list: node, order: { by: isTools ? 'name' : 'item' } }, true);
    const { language } = styleOf(node.file);
    return { fixes: [], advice: { reason: edits.message, code: before + subject + after, language } };
  }
  const note = `The order no longer depends on where the ${subject} come from. The first request afterwards misses the cache once.`;
  return {
    fixes: [{ id: 'sort', title: isTools ? 'Sort the tools' : 'Sort the listing', note, edits, automatic: true }],
  };
}

function around({ list, order, isFresh }: Sort, isName = false): [string, string] {
  const style = styleOf(list.file);
  if (style.python) {
    const path = order.by === 'path' ? `lambda tool: ${access('tool', order.path, style)}` : undefined;
    const key =
      path ?? { name: 'lambda item: item.name', first: 'lambda item: item[0]', text: 'str' }[order.by as string];
    return list.type === 'generator_expression' ? ['(sorted', ')'] : ['sorted(', key ? `, key=${key})` : ')'];
  }
  if (order.by === 'key') return ['Object.fromEntries(Object.entries(', ').sort(([a], [b]) => (a < b ? -1 : 1)))'];
  const keyOf = (item: string): string =>
    order.by === 'path'
      ? access(item, order.path, style)
      : order.by === 'text'
        ? `JSON.stringify(${item})`
        : order.by === 'first'
          ? `${item}[0]`
          : `${item}.name`;
  const sort = `.sort(${order.by === 'item' ? '' : `(a, b) => (${keyOf('a')} < ${keyOf('b')} ? -1 : 1)`})`;
  const [open, close] = isName || operand(list) === list.text ? ['', ''] : ['(', ')'];
  return isFresh ? [open, close + sort] : [`[...${open}`, `${close}]${sort}`];
}

/** The `tools` of each request or agent that the list reaches. */
function whereSent(workspace: Workspace, node: Node): Sort[] {
  const isSent = ({ node: each, path }: Step): boolean =>
    !path.length &&
    (entryOf(each.parent!.kind === 'pair' ? each.parent! : each)?.key === 'tools' ||
      /^bind_?tools$/i.test(callAround(each)?.name ?? ''));
  return reached(workspace, node, isSent).map((step) => {
    // In `tools or None`, and in a wrapper that may be given none, it is the list itself that can be sorted.
    while (/^(ternary|wrapper)$/.test(step.node.kind) || /^(\?\?|\|\||or)$/.test(step.node.operator ?? '')) {
      if (!step.from || /^await/.test(step.node.type) || !step.node.contains(step.from.node)) break;
      if (step.node.kind === 'ternary' && step.from.node === step.node.children[step.node.file.python ? 1 : 0])
        refuse('The tools may be absent.');
      step = step.from;
    }
    const list = step.node;
    const ingredients = ingredientsOf(list);
    const mayBeAbsent = list.symbols
      .definitions(list)
      .some(({ node: place }) => /^\w+\?|\b(None|undefined|null)\b/.test(place.text.slice(0, 200)));
    if (mayBeAbsent || sourcesOf(list).some(({ text }) => /^(None|undefined|null)$/.test(text)))
      refuse('The tools may be absent.');
    if (
      ingredients.some(
        (each) =>
          /\[-1\]|length - 1|at\(-1\)|len\(\w+\) - 1/.test(each.closest('function')?.text ?? each.file.text) &&
          /cache_?control/i.test(each.text + (each.closest('function')?.text ?? '')),
      )
    ) {
      refuse('The last tool gets the cache breakpoint, so the tools have to be sorted before that.');
    }
    return {
      list,
      order: orderOfTools(list),
      isFresh: /^(map|filter|concat|flatMap)$/.test(callOf(list)?.name ?? '') || list.kind === 'list',
    };
  });
}

function orderOfTools(list: Node): Order {
  const request = sendingAround(list);
  const { definitions, namePath, isUnion } = toolListOf(list);
  const call = callAround(list.closest('object') ?? list);
  if (!list.file.python && /^((generate|stream)(Text|Object)|ToolLoopAgent)$/.test(call?.name ?? ''))
    return { by: 'key' };
  if (isUnion || (definitions.length > 0 && !namePath)) return { by: 'text' };
  const path = { anthropic: ['name'], 'openai-chat': ['function', 'name'] }[request?.api as string];
  if (path ?? namePath) return { by: 'path', path: path ?? namePath! };
  return request?.api ? { by: 'text' } : refuse('Cacheblame could not tell what these tools are named by.');
}

/** The listing itself or, for a set or a reply, the first place that goes through it. */
function whereListed(workspace: Workspace, node: Node): Sort[] {
  const call = callOf(node);
  const name = call?.name ?? '';
  const hasEntries = /withFileTypes|objectMode/.test(node.text);
  if (
    LISTS_NAMES.test(name) &&
    !call!.args.some(({ kind }) => kind === 'function') &&
    wrapped(node).parent?.type !== 'for_in_statement'
  ) {
    const isPending =
      !node.file.python &&
      !name.endsWith('Sync') &&
      wrapped(node).type !== 'await_expression' &&
      wrapped(node) === node;
    return isPending ? [] : [{ list: wrapped(node), order: { by: hasEntries ? 'name' : 'item' }, isFresh: true }];
  }
  const isSet = node.file.python && (/^set(_comprehension)?$/.test(node.type) || /^(frozen)?set$/.test(name));
  const isNamed = /^(scandir|iter_modules|entry_points|(list|get|load)_?(mcp_?)?tools)$/i.test(name);
  const by =
    hasEntries || isNamed
      ? 'name'
      : /^(items|entries)$/.test(name)
        ? 'first'
        : isSet || LISTS_NAMES.test(name)
          ? 'item'
          : undefined;
  if (!by) return [];
  return reached(workspace, node, ({ node: each }) => isIterated(each)).flatMap(({ node: list }): Sort[] => {
    // Items of any type can be in a set, and only some can be compared.
    const isText = !isSet || callAround(list)?.name === 'join' || /["']|name|str\b/.test(node.text);
    return /^for await|^async for/.test(list.parent!.text)
      ? []
      : [{ list, order: { by: isText ? by : 'text' }, isFresh: LISTS_NAMES.test(name) && list.contains(node) }];
  });
}

/** The lines of a listing, where they are joined and there is nothing else among them. */
function whereJoined(workspace: Workspace, node: Node): Sort[] {
  const isJoined = ({ node: each }: Step): boolean =>
    (each.file.python ? callAround(each) : callOn(each))?.name === 'join' && each.parent?.kind !== 'wrapper';
  return reached(workspace, node, isJoined).flatMap(({ node: list }): Sort[] => {
    const hasFixedLines = sourcesOf(list).some(
      (source) => source.kind === 'list' && source.children.some(({ kind }) => kind === 'string') && !isShuffled(node),
    );
    const adders =
      list.kind === 'name'
        ? usesAnywhere(workspace, list).filter((use) => /^(push|append|extend)$/.test(callOn(use)?.name ?? ''))
        : [];
    const isNumbered = /\benumerate\(|\(\w+, (i|index)\)/.test(list.text);
    return hasFixedLines || isNumbered || adders.length > 1
      ? []
      : [{ list, order: { by: 'item' }, isFresh: callOf(list)?.name === 'map' }];
  });
}

function isShuffled(node: Node): boolean {
  return /shuffle|random/.test(node.text);
}

function isIterated(node: Node): boolean {
  const parent = node.parent!;
  if (parent.kind === 'wrapper') return false;
  const isLooped = node.field === 'right' && (parent.kind === 'loop' || parent.type === 'for_in_clause');
  const isRead =
    /^(join|list|tuple|enumerate|extend|str)$/.test(callAround(node)?.name ?? '') ||
    /^(map|flatMap|forEach|join)$/.test(callOn(node)?.name ?? '');
  return (
    isLooped ||
    isRead ||
    parent.type === 'interpolation' ||
    (parent.kind === 'spread' && parent.parent?.kind !== 'object')
  );
}

/** The first steps that pass a test, from a list or from the variable that a shuffle or a push changes. */
function reached(workspace: Workspace, node: Node, test: (step: Step) => boolean): Step[] {
  const call = callOf(node);
  const changed = /^(push|unshift|set|sort)$/.test(call?.name ?? '')
    ? call!.receiver
    : call?.name === 'shuffle'
      ? call.args[0]
      : undefined;
  const found = new Map<Node, Step>();
  for (const start of [node, ...(changed && nameOf(changed) ? usesAnywhere(workspace, changed) : [])]) {
    follow(
      workspace,
      firstStep(start),
      (step) => !(step.node.parent && test(step) && found.set(step.node, step)) && !(step.from && isSorted(step.node)),
    );
  }
  return [...found.values()];
}
