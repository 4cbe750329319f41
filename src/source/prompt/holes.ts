// Where a value meets the fixed text of a prompt.
import { once } from '../memo';
import { chainOf, type Step } from '../flow/trace';
import type { Site, Span } from '../site';
import type { Node } from '../syntax/node';
import { callAround, entryOf, wrapped, type Call } from '../syntax/shapes';
import { constantOf, decode, wholeString } from '../syntax/strings';
import { placeholdersIn, templatesFrom, templatesOf, type Template } from './placeholders';

export type Entrance = Pick<Site, 'hole' | 'filler'>;

const RENDERS = /format|render|substitute|template|partial|fill|interpolate|populate/i;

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
    if (!hole || text.length === holes.length) return hole && '';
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
  const call = entry ? (callAround(entry.node) ?? callAround(entry.node.parent!)) : callAround(value);
  if (call && entry) return RENDERS.test(call.name) ? namedIn(call, entry.key) : undefined;
  if (call && /^replace/.test(call.name) && call.args[1] === value) {
    const name = /\w+/.exec(call.args[0]!.text.replace(/\\\w/g, ''))?.[0];
    return name === undefined ? undefined : namedIn(call, name);
  }
  if (call?.name === 'format') return unnamedIn(templatesOf(call))[call.args.indexOf(value)];
  const { parent } = wrapped(value);
  const percent = [parent, parent?.parent].find((node) => node?.operator === '%' && node.children[0] !== value);
  if (!percent?.file.python || !percent.children[0]) return undefined;
  return unnamedIn(templatesFrom(percent.children[0]))[parent === percent ? 0 : parent!.children.indexOf(value)];
}

function namedIn(call: Call, name: string): Span | 'unused' | undefined {
  const templates = templatesOf(call);
  const shown = spansIn(templates).find((each) => each.name === name)?.span;
  const isLibrary =
    /^(format|render|(safe_)?substitute)$/.test(call.name) && !call.node.symbols.callees(call.node).length;
  if (shown || !templates.length || !isLibrary) return shown;
  // The name may stand inside an expression of the template, or in another template that it brings in.
  const mayShow = new RegExp(`\\{%\\s*(include|extends)|\\{[^{}]{0,200}\\b${name.replace(/\W/g, '.')}\\b`);
  return templates.some(({ file, literal }) => mayShow.test((literal ?? file).text)) ? undefined : 'unused';
}

function unnamedIn(templates: Template[]): Span[] {
  return spansIn(templates).flatMap(({ name, span }) => (name ? [] : [span]));
}

function spansIn(templates: Template[]): { name: string | undefined; span: Span }[] {
  return templates.flatMap(({ file, literal }) => {
    const offset = literal?.start ?? 0;
    return placeholdersIn((literal ?? file).text).map(({ names, start, end }) => ({
      name: names[0],
      span: file.span(offset + start, offset + end),
    }));
  });
}
