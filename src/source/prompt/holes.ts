// Where a value meets the fixed text of a prompt.
import { once } from '../../core/base/memoise';
import type { FlowStep } from '../flow/step';
import { chainOf } from '../flow/trace';
import { aliasesOf } from '../flow/values';
import { callsOwnCode, callSitesOf } from '../semantic/call-graph';
import type { Site, Span } from '../site';
import { statementOf } from '../syntax/layout';
import { callAround, callOf, callsWithin, callWithEntry, entryHolding, wrapped } from '../syntax/shapes';
import { constantOf, decode, isSubstitution, wholeString } from '../syntax/strings';
import { isTagged } from '../syntax/tags';
import type { CallNode, Node, ObjectEntry } from '../syntax/tree';
import { hasWord } from '../syntax/words';
import { placeholdersIn, templatesFrom, templatesOf, type PromptTemplate } from './placeholders';

/** Where a value enters the text, and for a placeholder the expression that is passed for it. */
export type Entrance = Pick<Site, 'hole' | 'filler'>;

const ADDS_SECTION = /add|append|push|with|section|line|block|part|field|item|heading/i;
const RENDERS = /format|render|substitute|template|partial|fill|interpolate|populate/i;
/** So many characters before a hole are searched for its label. */
const LABEL_LENGTH = 80;
const LONGEST_TITLE = 40;
/** Such as `en-US`, which stands beside a date and is not its label. */
const LOCALE = /^[a-z]{2}-[A-Z]{2}$/;
const LOOKS_LIKE_HEADING = /[A-Z#:<]/;

/**
 * The hole nearest to a step that has words beside it. Undefined when the value is handed to a template that does not
 * show it.
 */
export function entranceOf(step: FlowStep): Entrance | undefined {
  let labelled: Entrance | undefined;
  let bare: Entrance | undefined;
  for (const each of chainOf(step)) {
    const { node } = each;
    const placeholder = placeholderFor(each);
    if (placeholder === 'unused') return undefined;
    if (placeholder) labelled ??= { hole: placeholder, filler: node.span };
    const words = wordsBeside(node);
    if (words === undefined) continue;
    if (hasWord(words)) labelled ??= { hole: node.span };
    else bare ??= { hole: node.span };
  }
  return labelled ?? bare ?? {};
}

const decoded = once(decode);

/** The fixed text just before a value, in its literal or as the argument before it. Undefined if it is in no text. */
function wordsBeside(node: Node): string | undefined {
  const template = isSubstitution(node.parent) ? node.parent?.parent : undefined;
  const isTermOfSum = node.parent?.operator === '+' && node.kind !== 'string';
  if (!template && !isTermOfSum) return labelBefore(node);
  const { text, holes } = decoded(wholeString(template ?? node));
  const hole = holes.find(({ value }) => value === node);
  if (!hole) return undefined;
  const hasFixedText = text.length > holes.length;
  const lineEnd = text.indexOf('\n', hole.index);
  return hasFixedText ? text.slice(Math.max(0, hole.index - LABEL_LENGTH), lineEnd < 0 ? undefined : lineEnd) : '';
}

/** The `Tasks:` in `['Tasks:', tasks]` or `addSection('Tasks:', tasks)`. */
function labelBefore(node: Node): string | undefined {
  const siblings = node.parent?.kind === 'list' || node.parent?.field === 'arguments' ? node.parent.children : [];
  const before = siblings[siblings.indexOf(node) - 1];
  const label = before && node.kind !== 'string' ? constantOf(before) : undefined;
  const call = callAround(node);
  if (!label || (call && writesSeveralSections(call))) return label;
  const isSection = node.parent?.kind === 'list' || ADDS_SECTION.test(call?.name ?? '');
  return isSection && LOOKS_LIKE_HEADING.test(label) && !LOCALE.test(label) ? label : undefined;
}

/** Whether a helper of the program's own is called for several sections of one text, each with its label. */
export function writesSeveralSections({ node, name, receiver }: CallNode): boolean {
  const isAdded = receiver !== undefined || callAround(node)?.receiver !== undefined;
  const scope = isAdded ? (node.closest('function') ?? node.file.root) : statementOf(node);
  const calls = callsWithin(scope).filter((call) => call.name === name);
  const labels = calls.map(({ args: [first] }) => (first && constantOf(first)) ?? '').filter((label) => label !== '');
  const areTitles = labels.every((label) => label.length < LONGEST_TITLE && !/[.?!]$/.test(label));
  return new Set(labels).size > 1 && areTitles && callsOwnCode(node);
}

/** Whether a value is one that such a helper is given. */
export function isSectionBody(value: Node): boolean {
  const helper = value.closest('function');
  const names = [value, ...value.all('name')].flatMap(aliasesOf).map(({ node }) => node);
  const calls = helper ? callSitesOf(helper) : [];
  return calls.some((call) => call.args.some((arg) => names.includes(arg)) && writesSeveralSections(call));
}

/**
 * The placeholder that a step's value fills, by `format`, `render`, `replace` or `%`. `unused` if the template is known
 * and lacks it.
 */
function placeholderFor(step: FlowStep): Span | 'unused' | undefined {
  const { node: value } = step;
  const entry = entryHolding(value);
  if (entry) return placeholderForEntry(entry, step);
  const call = callAround(value);
  if (call && /^replace/.test(call.name) && call.args[1] === value) {
    const name = /\w+/.exec(call.args[0]?.text.replace(/\\\w/g, '') ?? '')?.[0];
    return name === undefined ? undefined : namedIn(call, name);
  }
  // What is spread into a call stands at no one position.
  if (call?.name === 'format' && !/^(\*|\.\.\.)/.test(value.text))
    return unnamedIn(templatesOf(call))[call.args.indexOf(value)];
  return placeholderForPercent(value);
}

function placeholderForEntry(entry: ObjectEntry, step: FlowStep): Span | 'unused' | undefined {
  const call = callWithEntry(entry);
  if (call) return RENDERS.test(call.name) ? namedIn(call, entry.key) : undefined;
  // The values were gathered beforehand, perhaps for other templates too.
  const calls = chainOf(step).map(({ node }) => callOf(node));
  const renderer = calls.find((each) => each && RENDERS.test(each.name));
  const span = renderer && namedIn(renderer, entry.key);
  return span === 'unused' ? undefined : span;
}

/** For Python's `template % value` and `template % (other, value)`. */
function placeholderForPercent(value: Node): Span | undefined {
  const { parent } = wrapped(value);
  const percent = [parent, parent?.parent].find((node) => node?.operator === '%' && node.children[0] !== value);
  if (!parent || !percent?.file.language.hasFormatStrings || !percent.children[0]) return undefined;
  return unnamedIn(templatesFrom(percent.children[0]))[parent === percent ? 0 : parent.children.indexOf(value)];
}

function namedIn(call: CallNode, name: string): Span | 'unused' | undefined {
  const templates = templatesOf(call);
  const spans = spansIn(templates).filter((each) => each.name === name);
  const shown = (spans.find(({ isInTags }) => !isInTags) ?? spans[0])?.span;
  const isLibrary = /^(format|render|(safe_)?substitute)$/.test(call.name) && !callsOwnCode(call.node);
  if (shown || !templates.length || !isLibrary) return shown;
  // The name may stand inside an expression of the template, or in another template that it brings in.
  const mayShow = new RegExp(`\\{%\\s*(include|extends)|\\{[^{}]{0,200}\\b${name.replace(/\W/g, '.')}\\b`);
  return templates.some(({ file, literal }) => mayShow.test((literal ?? file).text)) ? undefined : 'unused';
}

function unnamedIn(templates: PromptTemplate[]): Span[] {
  return spansIn(templates)
    .filter(({ name }) => !name)
    .map(({ span }) => span);
}

function spansIn(templates: PromptTemplate[]): { name: string | undefined; span: Span; isInTags: boolean }[] {
  return templates.flatMap(({ file, literal }) => {
    const offset = literal?.start ?? 0;
    return placeholdersIn((literal ?? file).text).map(({ names, start, end }) => ({
      name: names[0],
      span: file.span(offset + start, offset + end),
      isInTags: isTagged({ file, start: offset + start, end: offset + end }),
    }));
  });
}
