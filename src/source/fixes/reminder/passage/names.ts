// Names a reminder after what it holds, from the label in the prompt or the names in the code.
import { bindingOf } from '../../../semantic/scopes';
import { callOf, nameOf, ternaryOf, unwrap } from '../../../syntax/shapes';
import { constantOf, decode } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { words } from '../../../syntax/words';

export const CLOCK_NAME = 'time';
/** The name of a reminder where nothing tells what it holds. */
export const UNNAMED = 'context';

/** Words of a name that say how a value is made, and not what it is. */
const GENERIC_WORD =
  /^(get|read|load|fetch|build|format|formatted|render|make|create|generate|current|section|block|prompt|text|str|string|content|value|result|data|lines?|parts?|items?|list|out|length|size|self|this|is|has|to|as|for|of|[a-z])$/;
/** Calls that only pass on what their receiver or first argument holds. */
const RESHAPES =
  /^(join|map|forEach|flatMap|filter|slice|sort|sorted|reverse|reversed|trim\w*|[lr]?strip|to\w+|str|repr|String|len|dumps|stringify|enumerate|items|values|entries|keys|format|dedent|split\w*|[sS]et|list|tuple|from|parse|loads?|read(_text|File(Sync)?)?|open)$/;
/** Text that ends in `Open tasks:`, `## Open tasks` or `<tasks>`. A group has the words. */
const ENDS_IN_LABEL = /(?:^|\n)\W*?(?:([a-z][a-z ]{1,24}):[ \t]*|#+ ([a-z][a-z ]{1,24})\s*|<([\w-]{2,24})>\s*)$/i;
const LONGEST_LABEL_LINE = 80;
const MAX_NAME_DEPTH = 8;
const MOST_WORDS_IN_NAME = 3;

/** A name for what a value holds, from the code's own names. Only a clock's starts with `time`. */
export function nameFor(node: Node | undefined, fallback = ''): string {
  return usableName((node && subjectOf(node, 0)) || plainName(fallback)) ?? UNNAMED;
}

/** The same, or undefined where the code's names say nothing. */
export function nameInCode(node: Node): string | undefined {
  const name = nameFor(node);
  return name === UNNAMED ? undefined : name;
}

function usableName(name: string): string | undefined {
  if (!name) return undefined;
  return isClockName(name) ? `current-${name}` : name;
}

export function isClockName(name: string): boolean {
  return /^time\b/.test(name);
}

/** The name that a short label or a heading in markup gives to the value after it. */
export function nameInLabel(textBefore: string): string | undefined {
  const label = ENDS_IN_LABEL.exec(textBefore.slice(-LONGEST_LABEL_LINE))?.slice(1).find(Boolean);
  return usableName(plainName(label ?? ''));
}

function subjectOf(wrapped: Node, depth: number): string {
  const node = unwrap(wrapped);
  const fileName = /([\w-]+)\.[a-z]{2,5}$/.exec(constantOf(node) ?? '')?.[1];
  const own = RESHAPES.test(callOf(node)?.name ?? '') ? '' : plainName(fileName ?? nameOf(node));
  if (own || depth > MAX_NAME_DEPTH) return own;
  for (const source of sourcesOfName(node)) {
    const name = subjectOf(source, depth + 1);
    if (name) return name;
  }
  return '';
}

/** Where to look for a name, if an expression has none of its own. */
function sourcesOfName(node: Node): Node[] {
  const call = callOf(node);
  const isModule = /^(JSON|json|Object|Array|yaml|fs|textwrap)$/.test(call?.receiver?.text ?? '');
  if (call) return call.receiver && !isModule ? [call.receiver, ...call.args] : call.args;
  if (node.kind === 'name') return (bindingOf(node)?.definitions ?? []).flatMap(({ value }) => value ?? []);
  if (node.kind === 'string') return decode(node).holes.map(({ value }) => value);
  if (node.kind === 'comprehension') return node.children.flatMap((clause) => clause.child('right') ?? []);
  if (node.kind === 'ternary') return [ternaryOf(node).condition ?? node];
  return node.kind === 'member' ? node.children.slice(0, 1) : node.children;
}

function plainName(identifier: string): string {
  const kept = words(identifier)
    .split(' ')
    .filter((word) => !GENERIC_WORD.test(word));
  return kept.slice(0, MOST_WORDS_IN_NAME).join('-');
}
