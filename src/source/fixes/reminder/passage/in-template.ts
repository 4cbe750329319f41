// A value that fills a placeholder. The template may be someone else's to edit, so its words stay.
import { pointerTo, REMINDER_END, reminderStart } from '../../../../core/base/prose';
import { refuse } from '../../../edit/refusal';
import { blocksAround, type TemplateBlock } from '../../../prompt/blocks';
import { placeholdersIn } from '../../../prompt/placeholders';
import { callSitesOf } from '../../../semantic/call-graph';
import { bindingOf } from '../../../semantic/scopes';
import { referentsOf } from '../../../semantic/symbols';
import { replacement, type CodeRange } from '../../../syntax/change';
import { argumentFor, callAround, returnsOf } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { withoutItems } from '../../../edit/statements';
import { CLOCK_NAME, nameFor } from './names';
import type { Passage, PassageCut, Value } from './passage';
import { cutWithPointer } from './whole';

/** An `if` with more text than this holds standing rules too. */
const MAX_BLOCK = 400;
/** `{name}`, `{{ name.member() }}` or `{name:format}`. A filter has no equivalent in code. */
const HAS_EQUIVALENT = /^(?:\$?\{+-?\s*|<%[=-]\s*)\w*(?<suffix>\.[^{}|:!]*?)?(?<format>[!:][^{}]*)?\s*-?(?:\}+|%>)$/;

/** `filler` is the expression that is passed for the placeholder, where that is known. */
export function passageInTemplate(placeholder: CodeRange, filler: Node | undefined, isClock: boolean): Passage {
  const { file } = placeholder;
  if (file.path.endsWith('.xml')) refuse('The file might not load with a reminder in it.');
  const names = namesIn(placeholder);
  const blocks = blocksAround(file.text, placeholder.start);
  const block = blockToMove(blocks, names[0]);
  const variable = block?.subject ?? names.at(-1);
  let name = variable ? nameFor(undefined, variable) : nameFor(filler);
  if (isClock) name = CLOCK_NAME;
  const range = block ? { file, start: block.start, end: block.end } : placeholder;
  // Only the helper can move a loop or a condition of the template.
  const cut = filler && !blocks.length ? cutAt(placeholder, filler, name) : undefined;
  return { name, isClock, origin: filler, cut, helperMarks: [{ kind: 'text', name, range }] };
}

/** The outermost loop around a placeholder, or a short `if` that tests its variable or the list of such a loop. */
function blockToMove(blocks: TemplateBlock[], variable: string | undefined): TemplateBlock | undefined {
  const shown = [variable, ...blocks.filter(({ isLoop }) => isLoop).map(({ subject }) => subject)];
  return blocks.find(
    ({ isLoop, subject, start, end }) => isLoop || (shown.includes(subject) && end - start <= MAX_BLOCK),
  );
}

/** The variable of a placeholder, then the members that it picks. */
function namesIn({ file, start, end }: CodeRange): string[] {
  return placeholdersIn(file.text.slice(start, end))[0]?.names ?? [];
}

function cutAt(placeholder: CodeRange, filler: Node, name: string): PassageCut | undefined {
  const code = placeholder.file.text.slice(placeholder.start, placeholder.end);
  const mayHaveFilter = code.includes('{') || code.startsWith('<%');
  // `%d` takes only a number, and so no pointer.
  if (code === '%d' || (mayHaveFilter && !HAS_EQUIVALENT.test(code))) return undefined;
  const { suffix, format } = HAS_EQUIVALENT.exec(code)?.groups ?? {};
  if (!suffix && !format) {
    const argument = soleArgumentFor(filler) ?? filler;
    return cutWithPointer(resultOf(argument), name, argument);
  }

  // The placeholder picks a member or formats the value, which it cannot do with a pointer. So it goes itself.
  const [variable] = namesIn(placeholder);
  if (!variable) return undefined;
  const changes = [replacement(placeholder, pointerTo(name))];
  const entry = filler.parent?.kind === 'pair' ? filler.parent : undefined;
  if (entry && !isUsedAgain(variable, placeholder.file.text)) changes.push(...withoutItems([entry]));
  const parts = [reminderStart(name), { node: filler, suffix, format }, REMINDER_END];
  return { movedNode: filler, parts, removed: [], changes, leavesPointer: true };
}

/** Whether a template has the variable in a second placeholder, or in a statement such as `{% if name %}`. */
function isUsedAgain(variable: string, template: string): boolean {
  const uses = placeholdersIn(template).filter(({ names }) => names[0] === variable);
  return uses.length !== 1 || new RegExp(`\\{%[^%]*\\b${variable}\\b`).test(template);
}

/** What the one caller passes, if the filler only hands a parameter on. The builder then stays as it is. */
function soleArgumentFor(filler: Node): Node | undefined {
  const binding = filler.kind === 'name' ? bindingOf(filler) : undefined;
  const [definition, another] = binding?.definitions ?? [];
  if (!binding || definition?.kind !== 'parameter' || another || definition.path.length) return undefined;
  const [call, otherCall] = callSitesOf(binding.scope);
  const argument = call && !otherCall ? argumentFor(call, binding.scope, definition.node) : undefined;
  return argument && binding.references.length === 1 ? (soleArgumentFor(argument) ?? argument) : undefined;
}

/** The value that a filler stands for. LangChain calls a function that is given for a placeholder. */
function resultOf(node: Node): Value {
  const called = { node, suffix: '()' };
  if (node.kind === 'function') {
    const body = node.child('body');
    return body && returnsOf(node).includes(body) ? { node: body } : called;
  }
  const call = callAround(node) ?? (node.parent?.parent && callAround(node.parent.parent));
  if (call?.name !== 'partial' || node.kind === 'call') return { node };
  const referents = referentsOf(node);
  const isFunction = /\.(now|utcnow|today)$/.test(node.text) || referents.some(({ kind }) => kind === 'function');
  return isFunction ? called : { node };
}
