// Where a value meets the fixed text of a prompt.
import { once } from '../file';
import { chainOf, type Step } from '../flow/trace';
import type { Site, Span } from '../site';
import type { Node } from '../syntax/node';
import { callAround, entryOf, wrapped } from '../syntax/shapes';
import { constantOf, decode, wholeString } from '../syntax/strings';
import { placeholdersIn, templatesOf } from './placeholders';

export type Entrance = Pick<Site, 'hole' | 'filler'>;

/**
 * The hole nearest to a step that has words beside it. Undefined when the value is handed to a template that does not
 * show it.
 */
export function entranceOf(step: Step): Entrance | undefined {
  let labelled: Entrance | undefined;
  let bare: Entrance | undefined;
  for (const { node } of chainOf(step)) {
    const placeholder = placeholderFor(node);
    if (placeholder === 'unused') return undefined;
    if (placeholder) labelled ??= { hole: placeholder, filler: node.span };
    const words = wordsBeside(node);
    if (words === undefined) continue;
    if (/\p{L}{3}/u.test(words)) labelled ??= { hole: node.span };
    else bare ??= { hole: node.span };
  }
  return labelled ?? bare ?? {};
}

const decoded = once(decode);

/** The fixed text just before a value, in its literal or as the argument before it. Undefined if it is in no text. */
function wordsBeside(node: Node): string | undefined {
  const inBraces = /^(template_substitution|interpolation)$/.test(node.parent?.type ?? '');
  if (inBraces || (node.parent?.operator === '+' && node.kind !== 'string')) {
    const { text, holes } = decoded(wholeString(inBraces ? node.parent!.parent! : node));
    const hole = holes.find(({ value }) => value === node);
    if (!hole || hole.index + holes.length === 0 || text.length === holes.length) return hole && '';
    const lineEnd = text.indexOf('\n', hole.index);
    return text.slice(Math.max(0, hole.index - 80), lineEnd < 0 ? undefined : lineEnd);
  }
  const siblings = node.parent?.kind === 'list' || node.parent?.field === 'arguments' ? node.parent.children : [];
  const before = siblings[siblings.indexOf(node) - 1];
  const label = before && node.kind !== 'string' ? constantOf(before) : undefined;
  return label && /[A-Z#:<]/.test(label) && !/^[a-z]{2}-[A-Z]{2}$/.test(label) ? label : undefined;
}

function placeholderFor(value: Node): Span | 'unused' | undefined {
  const entry = entryOf(value) ?? (value.parent && value.field === 'value' ? entryOf(value.parent) : undefined);
  const { parent } = wrapped(value);
  const percent = [parent, parent?.parent].find((node) => node?.operator === '%' && node.children[0] !== value);
  const call = entry ? (callAround(entry.node) ?? callAround(entry.node.parent!)) : callAround(value);
  const replaces = call && /^replace/.test(call.name) && call.args[1] === value;
  const renders = call && /format|render|substitute|template|partial|fill|interpolate|populate/i.test(call.name);
  if (percent?.file.python && percent.children[0]) {
    const receiver = percent.children[0];
    const position = parent === percent ? 0 : parent!.children.indexOf(value);
    const templates = templatesOf({ node: percent, callee: receiver, name: '', receiver, args: [], keywords: [] });
    return spansIn(templates).filter(({ name }) => !name)[position]?.span;
  }
  if (!call || !(replaces || renders) || (!entry && !replaces && call.name !== 'format')) return undefined;
  const templates = templatesOf(call);
  const placeholders = spansIn(templates);
  const name = entry?.key ?? (replaces ? /\w+/.exec(call.args[0]!.text.replace(/\\\w/g, ''))?.[0] : undefined);
  if (name === undefined) return placeholders.filter((each) => !each.name)[call.args.indexOf(value)]?.span;
  const shown = placeholders.find((each) => each.name === name)?.span;
  const mayShow = templates.some(({ file, literal }) =>
    new RegExp(
      `\\{%\\s*(include|extends)|[{(]\\W*${name.replace(/\W/g, '.')}\\b|\\{%[^%]*\\b${name.replace(/\W/g, '.')}\\b`,
    ).test((literal ?? file).text),
  );
  const isKnown =
    templates.length > 0 &&
    !call.node.symbols.callees(call.node).length &&
    /^(format|render|(safe_)?substitute)$/.test(call.name);
  return shown ?? (isKnown && !mayShow ? 'unused' : undefined);
}

function spansIn(templates: ReturnType<typeof templatesOf>): { name: string | undefined; span: Span }[] {
  return templates.flatMap(({ file, literal }) => {
    const offset = literal?.start ?? 0;
    return placeholdersIn((literal ?? file).text).map(({ names, start, end }) => ({
      name: names[0],
      span: file.span(offset + start, offset + end),
    }));
  });
}
