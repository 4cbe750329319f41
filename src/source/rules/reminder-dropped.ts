import { birthsIn } from '../flow/births';
import { chainOf, trace, type Step } from '../flow/trace';
import { outlivesCall, usesOf, writesTo, type Write } from '../flow/writes';
import { isHistoryName, itemsOf, listAround, messageOf } from '../prompt/messages';
import type { Request } from '../prompt/requests';
import type { Site } from '../site';
import { bindingOf } from '../symbols/scopes';
import { loopsAround } from '../syntax/control';
import type { Node } from '../syntax/node';
import { callAround, callOf, callOn, nameOf, targetOf, unwrap } from '../syntax/shapes';
import { words, wordsOf } from '../syntax/words';
import { siteOnFlow } from './report';

const STORES = /\b(push|append|extend|add|save|store|persist|insert|write|record|set|put|update|dumps?|stringify)\b/;
const COPIES = /^(list|copy|deepcopy|structuredClone|slice|concat|map|from|filter|convertTo\w+Messages)$/;

/** Text that is added to the newest turn for one request only. The next request replays that turn without it. */
export function reminderDropped(request: Request, flow: Step[]): Site[] {
  return flow.flatMap((step) => {
    if (step.rendered || step.path.length > 1) return [];
    const added = addedAt(step);
    if (!added || !isThrowaway(step, request) || !isReminder(added.content, step)) return [];
    const message =
      'This text is sent with the newest turn but not stored with it. The next request replays the turn without it, so the cache breaks there. Add it where the turn enters the history.';
    return [siteOnFlow(added.node, step, 'what is sent', { cause: 'reminder-dropped', severity: 'warning', message })];
  });
}

/** A message, or a write to the content of one. */
function addedAt({ node, write }: Step): { node: Node; content: Node } | undefined {
  if (write?.kind === 'insert' && /^(content|parts)$/.test(write.keys.at(-1) ?? ''))
    return { node: write.node, content: node };
  return messageOf(node);
}

/** On its way to the request it joins a copy of the history, and nothing on that way is kept. */
function isThrowaway(step: Step, request: Request): boolean {
  const chain = chainOf(step);
  const joint = chain.findIndex((each, index) => joinsCopy(each, chain[index - 1]));
  if (joint < 0 || chain.some(({ write }) => write && outlivesCall(write))) return false;
  return !chain.some(
    ({ node }) => node.kind === 'name' && usesOf(node).some((use) => use !== node && isKept(use, request, chain)),
  );
}

function joinsCopy({ node, write }: Step, inner: Step | undefined): boolean {
  if (write?.kind === 'insert') return !/^(unshift|insert)$/.test(nameOf(write.node)) && isCopy(write);
  const call = callOf(node);
  if (inner && call?.name === 'map' && call.receiver)
    return isHistoryName(call.receiver) && /length|last/i.test(node.text);
  if (inner && node.kind === 'comprehension') return /\blen\(|last/.test(node.text);
  const list = listAround(node);
  if (list === node || (messageOf(node)?.role === 'system' && itemsOf(list)[0]?.node === node)) return false;
  // A list that starts from the history and goes back into it is the history.
  const earlier = itemsOf(list).filter((item) => item.many && item.node.end <= node.start);
  const target = list.parent?.kind === 'assignment' ? targetOf(list.parent) : undefined;
  const isHistory = (item: Node): boolean => isHistoryName(sourceOf(item));
  return (
    earlier.some((item) => isHistory(item.node)) && !earlier.some((item) => target && isCarried(target, item.node))
  );
}

/** `history = [...history, turn]` keeps the turn, unless `history` is only this call's parameter. */
function isCarried(target: Node, item: Node): boolean {
  return target.text === item.text && !bindingOf(target)?.definitions.some(({ kind }) => kind === 'parameter');
}

function isCopy(insertion: Write): boolean {
  const origins = writesTo(insertion.target).filter((write) => write.node.start < insertion.node.start);
  const loop = loopsAround(insertion.node).at(-1);
  return origins.some(({ kind, value, node }) => {
    // A copy made before a loop is that loop's own history.
    if (!value || kind === 'parameter' || (loop && !loop.contains(node))) return false;
    if (kind === 'insert')
      return (nameOf(node) === 'extend' || value.kind === 'spread') && isHistoryName(sourceOf(value));
    const source = unwrap(value);
    const copies =
      /^(list|binary|comprehension)$/.test(source.kind) || COPIES.test(nameOf(source)) || source.text.endsWith(':]');
    return copies && itemsOf(source).some((item) => item.many && isHistoryName(sourceOf(item.node)));
  });
}

/** The list that an expression copies or cuts. */
function sourceOf(wrapped: Node): Node {
  const node = unwrap(wrapped);
  const call = callOf(node);
  let inner =
    call && COPIES.test(call.name)
      ? (/copy$|from/.test(call.name) && call.args[0]) || (call.receiver ?? call.args[0])
      : undefined;
  if (node.kind === 'spread' || (node.kind === 'index' && node.text.includes(':'))) inner = node.children[0];
  if (node.kind === 'comprehension') inner = node.children[1]?.child('right');
  return inner ? sourceOf(inner) : node;
}

/** Another use of a value on the way, which may store it: an assignment, a saving call or the caller's result. */
function isKept(use: Node, request: Request, chain: Step[]): boolean {
  if (chain.some(({ node, write }) => node === use || write?.target === use) || callOn(use)) return false;
  let value = use;
  while (
    (value.parent &&
      /^(list|spread|wrapper|pair|object|binary|index)$/.test(value.parent.kind) &&
      value.field !== 'left') ||
    value.parent?.operator === '+'
  )
    value = value.parent!;
  if (value.field === 'left') return false;
  if (value.parent?.kind === 'return') return value.closest('function') === request.node.closest('function');
  if (value.parent?.kind === 'assignment')
    return targetOf(value.parent)?.kind !== 'name' || isHistoryName(targetOf(value.parent)!);
  return STORES.test(words(callAround(value)?.name ?? ''));
}

/** Its tags, its name or a clock mark it as a reminder, and no other message stores the same text. */
function isReminder(content: Node, step: Step): boolean {
  const flow = trace(content, 200);
  const marks = [
    ...flow.filter(({ node }) =>
      node.kind === 'string'
        ? /<[\w-]*(reminder|context)[\w-]*>|\breminder:/i.test(node.text)
        : /\b(reminders?|nudge)\b/.test(wordsOf(node)),
    ),
    ...birthsIn(flow).flatMap((birth) =>
      birth.kind === 'clock' && !birth.step.write?.target.closest('class') ? [birth.step] : [],
    ),
  ];
  const isStoredToo = (mark: Step): boolean =>
    chainOf(mark).some(
      ({ node }) =>
        node.kind === 'name' &&
        bindingOf(node)?.scope.closest('function') === step.node.closest('function') &&
        usesOf(node).some((use) => !content.contains(use) && isInStoredMessage(use)),
    );
  return marks.length > 0 && !marks.some(isStoredToo);
}

function isInStoredMessage(use: Node): boolean {
  const call = callOf(
    use.closest((node) => node.kind === 'function' || (node.kind === 'call' && STORES.test(wordsOf(node)))),
  );
  return call !== undefined && !/\b(log|logger|console|stdout)\b/.test(call.callee.text);
}
