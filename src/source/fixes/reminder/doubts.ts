// Whether a person should look at some text before it leaves the system prompt.
import { refuse } from '../../edit/refusal';
import { firstForward } from '../../flow/forward';
import { chainOf, trace } from '../../flow/trace';
import { isTextOrNothing, sourcesOf } from '../../flow/values';
import { importedName } from '../../frameworks/imports';
import { isSectionBody } from '../../prompt/holes';
import { promptsWith } from '../../prompt/routes';
import { symbolsOf } from '../../semantic/symbols';
import { callAround, callOf, callOn, entriesOf, entryOf, joinOf, nameOf } from '../../syntax/shapes';
import { constantOf, decode, HOLE, isSubstitution } from '../../syntax/strings';
import { taggedSpansIn } from '../../syntax/tags';
import type { Node } from '../../syntax/tree';
import { quote, wordsOf } from '../../syntax/words';
import type { Tagging } from './passages';
import { stringOf } from './text';
import { itemOf } from './values';
import { authorityIn, forbids, givesInstruction, makesRule } from './wording';

const MAX_LABEL = 240;

export function doubtAbout({ chars, from, to, values, source }: Tagging, isClock: boolean): string | undefined {
  const span = chars.slice(from, to);
  const text = stringOf(span);
  const flow = source ? trace(source, 200) : [];
  if (
    flow.some(
      ({ node }) =>
        node !== source &&
        node.kind === 'string' &&
        taggedSpansIn(node.file).some((each) => node.start <= each.start && each.end <= node.end),
    )
  ) {
    refuse('Part of this text is tagged already, and tags cannot be nested.');
  }
  const [lone] = span.filter(({ isOperand, piece, value }) => isOperand && piece?.node === value);
  if (lone?.value && (isSpread(lone.value) || sourcesOf(lone.value).some(isList)))
    refuse(`${quote(lone.value)} is a list whose lines Cacheblame cannot tag. Join them into one string first.`);
  if (lone?.value && !isTextOrNothing(lone.value) && !isJoined(lone.value))
    refuse(`${quote(lone.value)} is not seen to be written into the system prompt as text.`);
  const mangler = [...new Set(span.flatMap(({ piece }) => piece?.node ?? []))].flatMap((node) =>
    firstForward(node, isMangled),
  )[0];
  if (mangler)
    return `The text is changed by ${quote(callAround(mangler)?.callee ?? mangler.parent ?? mangler)}, which would damage the tags.`;
  if (source && isSectionBody(source)) return 'This helper also writes other sections, which would all be moved.';
  if (!values.length && forbids(text)) return 'The text forbids something, which has less authority in a reminder.';

  const label = text
    .slice(0, Math.max(0, text.indexOf(HOLE)))
    .trim()
    .split(/\s+/)
    .slice(-4)
    .join(' ');
  const files = flow
    .flatMap(({ node, path }) => (path[0] === 'file' && constantOf(node)) || [])
    .filter((name) => /\b[A-Z]+\.md/.test(name));
  const names = isClock
    ? []
    : [values.length && givesInstruction(text) ? '' : label, source ? nameOf(source) : '', ...files];
  const keys = span
    .flatMap(({ value }) => value?.all('object') ?? [])
    .flatMap(entriesOf)
    .map(({ key }) => key);
  const authority = [...names, ...keys].map(authorityIn).find(Boolean);
  if (authority === 'permission')
    return 'The value looks like a permission, and a user can type what looks like a reminder.';
  // Items of a list or a record are data, whatever they say.
  const isWritten = ({ node, path, write }: (typeof flow)[number]): boolean =>
    !path.length &&
    write?.kind !== 'insert' &&
    write?.kind !== 'element' &&
    node.parent?.kind !== 'list' &&
    (write?.kind !== 'parameter' || node.kind !== 'string');
  const literals = flow
    .filter((step) => step.node.kind === 'string' && chainOf(step).every(isWritten))
    .map(({ node }) => decode(node).text);
  const sentences = literals.filter(
    (each) => /\p{L}+ \p{L}+ \p{L}+/u.test(each) && !/^\W*(no|none|nothing|unable|could not|select)\b/i.test(each),
  );
  if (authority || makesRule(text) || sentences.some(givesInstruction) || sentences.join().length > MAX_LABEL) {
    return 'The value brings instructions with it, which have less authority in a reminder.';
  }
  const call = source && callOf(source.closest((node) => span.some(({ value }) => value === node)) ?? source);
  const isForeign =
    call &&
    /\b(prompt|instructions?)\b/.test(wordsOf(call.node)) &&
    importedName(call) &&
    !symbolsOf(call.node).callees(call.node).length;
  return isForeign
    ? `${quote(call.callee)} is a dependency's, and may write instructions, which have less authority in a reminder.`
    : undefined;
}

function isSpread(node: Node): boolean {
  return (
    node.kind === 'spread' || node.parent?.kind === 'spread' || /^(extend|concat)$/.test(callAround(node)?.name ?? '')
  );
}

function isList(node: Node): boolean {
  return node.kind === 'list' || itemOf(node) !== undefined;
}

/** Whether the value itself, and no member of it, is turned into text. */
function isJoined(node: Node): boolean {
  const isWritten = (each: Node): boolean => joinOf(each) !== undefined || isSubstitution(each.parent);
  return (
    firstForward(
      node,
      isWritten,
      (next, from) => next.kind !== 'call' || callOn(from) === undefined || /^(filter|strip|trim)$/.test(nameOf(next)),
    ).length > 0
  );
}

/** Whether a text is changed, on its way into a prompt, in a way that its tags would not survive. */
function isMangled(node: Node): boolean {
  const { parent } = node;
  const around = callAround(node);
  const entry = entryOf(parent?.kind === 'pair' ? parent : node);
  const renderer = entry?.node.parent && callAround(entry.node.parent);
  const escapes = renderer !== undefined && /mustache|handlebars|chevron|pystache/i.test(renderer.node.file.text);
  const isCut = parent?.kind === 'index' && parent.child('subscript')?.type === 'slice' && node.field === 'value';
  const isChanged =
    /^(substring|substr|upper|lower|toUpperCase|toLowerCase|title|capitalize)$/.test(callOn(node)?.name ?? '') ||
    /^(escape\w*|truncate\w*|saniti[sz]e\w*|shorten|wordwrap)$/.test(around?.name ?? '') ||
    /^textwrap\.(fill|wrap)$/.test(around ? importedName(around) : '');
  const pattern = [callOn(node), around].find((call) => /^(replace(All)?|sub)$/.test(call?.name ?? ''))?.args[0];
  const dropsTags = /^(\/|r?["'])\[?<(?![\w{]{2})/.test(pattern?.text ?? '');
  const isSliced = callOn(node)?.name === 'slice' && isTextOrNothing(node);
  return (
    (escapes || isChanged || dropsTags || isSliced || (isCut && isTextOrNothing(node))) &&
    promptsWith(callOn(node)?.node ?? around?.node ?? node).length > 0
  );
}
