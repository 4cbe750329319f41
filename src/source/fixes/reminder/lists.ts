// What becomes of a list of messages: whether the next turn gets it again, and who else looks at it.
import { aliasesOf, sourcesOf } from '../../flow/values';
import { isInsertion, writesTo, type Write } from '../../flow/writes';
import { itemsOf, messageOf } from '../../prompt/messages';
import { bindingOf } from '../../semantic/scopes';
import { symbolsOf } from '../../semantic/symbols';
import { readsOf } from '../../semantic/uses';
import { loopsAround } from '../../syntax/control';
import { callAround, callOf, callOn, isSelf, nameOf, targetOf, wrapped } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { wordsOf } from '../../syntax/words';

const SAVES = /\b(save|store|persist|write|set|put|dump|execute)\b/;
const REPORTS = /\b(span|trace|tracer|log|logger|console|telemetry|metrics|stdout|res|response)\b/i;
const LAST_ITEM = /^(\[-1\]|\.at\(-1\)|\[[\w.#]+\.length - 1\])/;

/** A name, a field or an entry of a table. */
export function isVariable(node: Node): boolean {
  return /^(name|member|index)$/.test(node.kind) && !isSlice(node);
}

export function isSameList(list: Node, other: Node): boolean {
  const targetsOf = (node: Node): Node[] =>
    symbolsOf(node)
      .definitions(node)
      .map(({ target }) => target);
  const isSame = (a: Node, b: Node): boolean =>
    targetsOf(a).some((target) => targetsOf(b).includes(target)) ||
    (a.kind !== 'name' && a.file === b.file && a.text === b.text);
  const [theirs, sources] = [namesOf(other), sourcesOf(other)];
  // A parameter that is also given other lists is not this one.
  const isOneList =
    isSame(list, other) || sourcesOf(list).every((source) => sources.some((each) => each.text === source.text));
  return isOneList && namesOf(list).some((own) => theirs.some((each) => isSame(own, each)));
}

/** Whether the next turn gets this very list, or all of it from storage. */
export function outlastsTurn(list: Node): boolean {
  const [names, sources] = [namesOf(list), sourcesOf(list)];
  const isSavedLater = (read: Node): boolean => isSaving(read) && (read.file !== list.file || read.start > list.start);
  if (names.flatMap(readsOf).some(isSavedLater)) return true;
  return (
    sources.every((source) => staysInMemory(source, names)) && [...names, ...sources].some((node) => isLasting(node))
  );
}

/** Whether a list starts with messages that are written out, and only grows in the loop that sends it, as a task's does. */
export function isWholeConversation(list: Node): boolean {
  const loop = loopsAround(list).at(-1);
  const isWrittenOut = ({ kind, node, value }: Write): boolean =>
    value !== undefined &&
    !loopsAround(node).length &&
    (kind === 'insert'
      ? messageOf(value) !== undefined
      : kind === 'value' && itemsOf(value).every(({ many }) => !many));
  return (
    list.kind === 'name' &&
    loop !== undefined &&
    writesTo(list).every((write) => (write.kind === 'insert' && loop.contains(write.node)) || isWrittenOut(write))
  );
}

/** The uses of a list that do more than add to it, trim it, count it, save it or take its last reply. */
export function readersOf(list: Node): Node[] {
  const tables = sourcesOf(list).flatMap((source) => tableOf(source) ?? []);
  const entries = tables.flatMap(readsOf).flatMap((table) => {
    const entry = callOn(table)?.node ?? table.parent;
    return entry && tableOf(entry) === table && entry.field !== 'left' ? [entry] : [];
  });
  return [...namesOf(list).flatMap(readsOf), ...entries].filter((read) => !isHarmless(read));
}

/** The table of conversations that an entry is read from. */
function tableOf(entry: Node): Node | undefined {
  if (entry.kind === 'index') return isSlice(entry) ? undefined : entry.children[0];
  return /^(get|setdefault)$/.test(callOf(entry)?.name ?? '') ? callOf(entry)?.receiver : undefined;
}

function namesOf(list: Node): Node[] {
  return aliasesOf(list)
    .filter(({ node, path }) => !path.length && isVariable(node))
    .map(({ node }) => node);
}

/** A new list, an entry of a lasting table, or a list that is made from the one with these names. */
function staysInMemory(source: Node, names: Node[]): boolean {
  const call = callOf(source);
  if (isVariable(source) || call?.name === 'get' || call?.name === 'setdefault') return isLasting(source);
  if (call && /^(list|[fF]ield)$/.test(call.name) && !call.args.length) return true;
  const uncut = (part: Node): Node =>
    (callOf(part)?.name === 'slice' ? callOf(part)?.receiver : isSlice(part) ? part.children[0] : part) ?? part;
  const parts = itemsOf(source).filter(({ many }) => many);
  return parts.every(({ node }) => names.some(({ text }) => text === uncut(node).text));
}

function isSlice(node: Node): boolean {
  return node.child('subscript')?.type === 'slice';
}

/** A field, a variable from outside the function, or one from before the loop that takes the user's turns. */
function isLasting(node: Node, depth = 0): boolean {
  const owner = isVariable(node) ? node.children[0] : callOf(node)?.receiver;
  if (owner) return isSelf(owner) || (depth < 3 && namesOf(owner).some((name) => isLasting(name, depth + 1)));
  const binding = node.kind === 'name' ? bindingOf(node) : undefined;
  const [definition] = binding?.definitions ?? [];
  if (!binding || !definition || definition.kind === 'parameter') return false;
  const isOuter = node.closest('function')?.contains(binding.scope) === false;
  // A loop that only fills the list, from rows for one, takes no turns.
  const sends = (loop: Node): boolean => binding.references.some((read) => loop.contains(read) && !callOn(read));
  return isOuter || loopsAround(node).some((loop) => !loop.contains(definition.node) && sends(loop));
}

/** Whether a list goes into a lasting field, or to a call that is named for storing and not for reporting. */
function isSaving(read: Node): boolean {
  let value = wrapped(read);
  while (
    value.parent &&
    /^(list|spread|pair|object)$/.test(value.parent.kind) &&
    value.parent.type !== 'keyword_argument'
  )
    value = value.parent;
  const call = callAround(value);
  const target = value.parent?.kind === 'assignment' && value.field === 'right' ? targetOf(value.parent) : undefined;
  if (!call) return target !== undefined && target.kind !== 'name' && isLasting(target);
  if (/^(dumps|stringify)$/.test(call.name)) return isSaving(call.node);
  // What React keeps, it shows.
  if (/^set[A-Z]/.test(call.name) && /\buseState\b/.test(read.file.text)) return false;
  return SAVES.test(wordsOf(call.node)) && !REPORTS.test(call.callee.text.replaceAll('_', ' '));
}

function isHarmless(read: Node): boolean {
  const { parent } = wrapped(read);
  if (!parent || isSaving(read)) return true;
  if (LAST_ITEM.test(read.file.text.slice(read.end, read.end + 80))) {
    const comparison = read.closest(({ operator }) => /^(in|[=!]==?)$/.test(operator ?? ''));
    return !comparison?.text.includes('content');
  }
  const [method, around] = [callOn(read), callAround(read)];
  if (method) return isInsertion(method) || /^(pop|shift|popleft|clear)$/.test(method.name);
  if (around)
    return (
      around.name === 'len' ||
      symbolsOf(read)
        .callees(around.node)
        .some(({ text }) => /\.(append|push)\(/.test(text))
    );
  const isChanged = parent.field === 'left' || parent.parent?.type === 'delete_statement';
  if (parent.kind === 'index') return isChanged || parent.children[1]?.text === '0';
  return (
    nameOf(parent) === 'length' || read.field === 'condition' || /^(not_operator|global_statement)$/.test(parent.type)
  );
}
