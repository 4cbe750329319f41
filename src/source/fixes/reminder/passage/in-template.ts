// A value that fills a placeholder. The template may be someone else's to edit, so its words stay.
import { pointerTo, REMINDER_END, reminderStart } from '../../../../core/base/prose';
import { refuse } from '../../../edit/refusal';
import { blocksAround } from '../../../prompt/blocks';
import { placeholdersIn } from '../../../prompt/placeholders';
import { bindingOf } from '../../../semantic/scopes';
import { symbolsOf } from '../../../semantic/symbols';
import { keyOfShorthand, replacement, type CodeChange, type CodeRange } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { argumentFor, callAround, returnsOf } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { withoutItems } from '../../../edit/statements';
import { type PassageCut, type Passage, type Value } from './passage';
import { nameFor } from './values';

/** An `if` with more text than this holds standing rules too. */
const MAX_BLOCK = 400;
/** `{name}`, `{{ name.member() }}` or `{name:format}`. A filter has no equivalent in code. */
const READABLE = /^(?:\$?\{+-?\s*|<%[=-]\s*)\w*(?<suffix>\.[^{}|:!]*?)?(?<format>[!:][^{}]*)?\s*-?(?:\}+|%>)$/;

export function passageInTemplate(placeholder: CodeRange, filler: Node | undefined, isClock: boolean): Passage {
  const { file } = placeholder;
  if (file.path.endsWith('.xml')) refuse('The file might not load with a reminder in it.');
  const code = file.text.slice(placeholder.start, placeholder.end);
  const blocks = blocksAround(file.text, placeholder.start);
  const shown = [
    placeholdersIn(code)[0]?.names[0],
    ...blocks.filter(({ isLoop }) => isLoop).map(({ subject }) => subject),
  ];
  const block = blocks.find(
    ({ isLoop, subject, start, end }) => isLoop || (shown.includes(subject) && end - start <= MAX_BLOCK),
  );
  const variable = block?.subject ?? placeholdersIn(code)[0]?.names.at(-1) ?? '';
  const name = isClock ? 'time' : nameFor(variable ? undefined : filler, variable);
  const range = block ? { file, start: block.start, end: block.end } : placeholder;
  const cut = filler && !blocks.length ? cutAt(placeholder, filler, name) : undefined;
  return { name, isClock, origin: filler, cut, marks: [{ kind: 'text', name, range }] };
}

function cutAt(placeholder: CodeRange, filler: Node, name: string): PassageCut | undefined {
  const { file } = placeholder;
  const code = file.text.slice(placeholder.start, placeholder.end);
  const shape = code.includes('{') || code.startsWith('<%') ? READABLE.exec(code) : undefined;
  const { suffix, format } = shape?.groups ?? {};
  if (shape === null || code === '%d') return undefined;
  const cutOf = (value: Value, changes: CodeChange[]): PassageCut => {
    const parts = [reminderStart(name), value, REMINDER_END];
    return { anchor: value.node, parts, removed: [], changes, leavesPointer: true };
  };
  if (!suffix && !format) {
    const node = soleArgumentFor(filler) ?? filler;
    const key = keyOfShorthand(node);
    return cutOf(resultOf(node), [replacement(node, key + writerOf(node.file).string(pointerTo(name)))]);
  }

  // The placeholder does something with the value that it cannot do with a pointer.
  const [variable] = placeholdersIn(code)[0]?.names ?? [];
  const entry = filler.parent?.kind === 'pair' ? filler.parent : undefined;
  if (!variable) return undefined;
  const isShownOnce = placeholdersIn(file.text).filter(({ names }) => names[0] === variable).length === 1;
  const isTested = new RegExp(`\\{%[^%]*\\b${variable}\\b`).test(file.text);
  const spare = entry && isShownOnce && !isTested ? withoutItems([entry]) : [];
  return cutOf({ node: filler, suffix, format }, [replacement(placeholder, pointerTo(name)), ...spare]);
}

/** What the one caller passes, if the filler only hands a parameter on. The builder then stays as it is. */
function soleArgumentFor(filler: Node): Node | undefined {
  const binding = filler.kind === 'name' ? bindingOf(filler) : undefined;
  const [definition, another] = binding?.definitions ?? [];
  if (!binding || definition?.kind !== 'parameter' || another || definition.path.length) return undefined;
  const [call, otherCall] = symbolsOf(filler).callSites(binding.scope);
  const argument = call && !otherCall ? argumentFor(call, binding.scope, definition.node) : undefined;
  return argument && binding.references.length === 1 ? (soleArgumentFor(argument) ?? argument) : undefined;
}

/** LangChain calls a function that is given for a placeholder. */
function resultOf(node: Node): Value {
  const [result, another] = node.kind === 'function' ? returnsOf(node) : [];
  if (result && !another && node.child('body') === result) return { node: result };
  if (node.kind === 'function') return { node, suffix: '()' };
  const owner = callAround(node) ?? (node.parent?.parent && callAround(node.parent.parent));
  const isFunction = (): boolean =>
    /\.(now|utcnow|today)$/.test(node.text) ||
    symbolsOf(node)
      .referents(node)
      .some(({ kind }) => kind === 'function');
  return owner?.name === 'partial' && node.kind !== 'call' && isFunction() ? { node, suffix: '()' } : { node };
}
