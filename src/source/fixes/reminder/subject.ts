// What the reminder says, and whether that is a fact which may leave the system prompt.
import { volatilesIn } from '../../flow/volatile';
import { trace } from '../../flow/trace';
import { usesOf } from '../../flow/writes';
import type { Node } from '../../syntax/node';
import { entriesOf, nameOf, parametersOf } from '../../syntax/shapes';
import { decode, HOLE } from '../../syntax/strings';
import { words, wordsOf } from '../../syntax/words';
import { MustStay, refuse } from '../../edit/refusal';
import { ingredientsOf } from '../trace/backward';

import type { Cut, Passage } from './cut';
import { mayBeNothing } from './optional';
import { lettersOf, type Value } from './prose';
import { freeNames } from './reach';
import { authorityIn, givesInstruction, hasWords, reportsAbsence } from './wording';

export interface Subject {
  /** A state, such as memory or git status, is only sent when it has changed. */
  kind: 'clock' | 'random' | 'counter' | 'state';
  /** The text inside the tags, with one `HOLE` for each value. */
  text: string;
  values: Value[];
  /** What to call it, in lower case. */
  name: string[];
}

const FILLER =
  /^(get|read|load|fetch|build|format|render|make|current|section|block|text|str|string|lines?|split\w*|set|array|from|length|enumerate|sorted|entries|prompt|sync|the|of|your|you|is|are|here|what|about|a|to|this|self|join|strip|trim|dumps|stringify|map|filter|slice|values|items|json|path|file|list)$/;
const FACTS =
  /\b(memory|memories|remembered|recalled|you (remember|know)|context|status|notes?|docs?|documents?|results?|state|profile|summary|facts?|todos?|diff|cwd|branch|files)\b/;
/** More fixed text than this in a helper is a prompt, not a label. */
const MAX_LABEL = 240;

export function kindOf(volatile: Node): Subject['kind'] {
  // A clock that only goes into a search or a record does not make the result a time.
  const own = volatilesIn(trace(volatile, 200)).filter(
    ({ node }) => volatile.contains(node) || ingredientsOf(volatile).includes(node),
  );
  const kinds = new Set(own.map(({ kind }) => kind));
  if (kinds.has('random') || kinds.has('link')) return 'random';
  const steps = [...usesOf(volatile), ...volatile.symbols.definitions(volatile).map(({ target }) => target)];
  if (
    steps.some(({ parent }) => parent?.type === 'update_expression' || /[+-]= *1$/.test(parent?.text.slice(-8) ?? ''))
  )
    return 'counter';
  return kinds.has('clock') && !FACTS.test(wordsOf(volatile)) ? 'clock' : 'state';
}

export function subjectOf(cuts: Cut[], birthKind: Subject['kind']): Subject {
  const passages = cuts.flatMap((cut) => cut.passages.map((passage) => read(passage, cut, birthKind)));
  const keyOf = ({ text, values }: Pick<Subject, 'text' | 'values'>): string =>
    text + values.map(({ node }) => node.text).join();
  const distinct = [...new Map(passages.map((passage) => [keyOf(passage), passage])).values()];
  const text = distinct.map((passage) => passage.text).join('\n');
  const values = distinct.flatMap((passage) => passage.values);
  const label = [
    nameIn(cuts[0]!.step.node),
    words(text)
      .split(' ')
      .filter((word) => !FILLER.test(word)),
  ];
  const name = (birthKind === 'random' ? label.toReversed() : label)
    .find((each) => /^[a-z]/.test(each[0] ?? ''))
    ?.slice(0, 2);
  return { kind: birthKind, text, values, name: birthKind === 'clock' ? ['time'] : (name ?? ['context']) };
}

function read(passage: Passage, cut: Cut, kind: Subject['kind']): Pick<Subject, 'text' | 'values'> {
  const { context } = passage;
  // A template inside the text is read as part of it.
  const letters = passage.letters.flatMap((letter) => {
    const inner =
      letter.value && !letter.value.format && !letter.value.listing && letter.value.node.kind !== 'name'
        ? lettersOf(letter.value.node)
        : [];
    return inner.length > 1 ? inner : [letter];
  });
  if (letters.some(({ char, value }) => char === HOLE && !value)) {
    refuse('The sentence holds another placeholder, which other code fills.');
  }
  const isAlone = letters.filter(({ char }) => char.trim()).length === 1;
  const values = letters.flatMap(({ value }) =>
    value
      ? [{ ...called(value), isOptional: value.isOptional ?? (isAlone && !value.listing && mayBeNothing(value.node)) }]
      : [],
  );
  const body = tidy(
    letters
      .map(({ char }) => char)
      .join('')
      .trim(),
  );
  const ingredients = values.flatMap(({ node, listing }) => [node, listing?.line ?? []].flat().flatMap(ingredientsOf));
  const literals = ingredients.flatMap((node) => (node.kind === 'string' ? [decode(node).text] : []));
  const names = ingredients.flatMap((node) => (/^(name|member|call)$/.test(node.kind) ? [nameOf(node)] : []));
  const files = ingredients.flatMap(({ kind: nodeKind, text }) =>
    nodeKind === 'call' ? (/\w+\.md\b/.exec(text.slice(0, 200)) ?? []) : [],
  );
  const keys = ingredients.flatMap((node) => (node.kind === 'object' ? entriesOf(node).map(({ key }) => key) : []));
  const labels = [
    context,
    body,
    ...keys,
    ...(kind === 'clock' ? [] : [...values.map(({ node }) => nameOf(node)), ...names.slice(0, 6), ...files]),
  ];
  const authority = labels.map(authorityIn).find(Boolean);
  if (authority === 'permission')
    throw new MustStay('This text grants or describes a permission, which belongs in the system prompt.');
  const sentences = literals.filter((text) => /\p{L}+ \p{L}+/u.test(text) && !reportsAbsence(text));
  if (authority || sentences.some(givesInstruction) || sentences.join().length > MAX_LABEL) {
    throw new MustStay(
      'This text holds instructions, which belong in the system prompt. Give the changing fact a line of its own first.',
    );
  }

  const isLabel = (text: string): boolean => /\p{L}{3}.*[:>\n]|^\s*#/u.test(text.split(/%\w/)[0]!);
  const bringsWords = !cut.isMixed && (cut.isLabelled || literals.some(isLabel));
  if (hasWords(body) || (bringsWords && kind !== 'state')) return { text: body, values };
  // In "Here is what you remember. Use it when relevant:", only the first sentence can be the label.
  const [lead, order] = context.split(/(?<=[.!?])\s+/) as [string, string?];
  const isOrder = givesInstruction(context) || (order !== undefined && givesInstruction(order));
  if (context && !isOrder) return { text: `${context}\n${body}`, values };
  if (order && !givesInstruction(lead) && !lead.includes(HOLE) && FACTS.test(words(lead)))
    return { text: `${lead.slice(0, -1)}:\n${body}`, values };
  const ownLabel = bringsWords
    ? words(literals.find(isLabel) ?? '')
        .split(' ')
        .filter((word) => word && !FILLER.test(word))
    : [];
  const name = nameIn(cut.step.node).join(' ') || ownLabel.slice(0, 2).join(' ');
  const isPlainClock = kind === 'clock' && !cut.isMixed;
  if (
    !isPlainClock &&
    !(kind === 'state' && name && !givesInstruction(name) && (bringsWords || FACTS.test(`${name} ${words(context)}`)))
  ) {
    refuse('The value has no label here, so there is no telling whether it is a fact or an instruction.');
  }
  return {
    text: isPlainClock ? `Current time: ${body}` : `${name[0]!.toUpperCase()}${name.slice(1)}:\n${body}`,
    values,
  };
}

/** In a list of functions that each write a section, the value is what the function returns. */
function called(value: Value): Value {
  const fn = value.node.symbols.referents(value.node).find((each) => each.kind === 'function');
  if (fn?.kind !== 'function') return value;
  if (value.node.kind !== 'name' || parametersOf(fn.node).length || /^[\w ]*\basync\b/.test(fn.node.text)) {
    refuse('The text comes from a function that other code calls.');
  }
  return { ...value, format: '()' };
}

function nameIn(node: Node): string[] {
  const free = new Set(freeNames(node));
  // The variable of a callback or a comprehension names one item, and not the value.
  const isOuter = (part: Node): boolean =>
    part.all('name').every((name) => free.has(name) || name.field === 'attribute');
  const candidates = [node, ...[...node.all('member'), ...node.all('name')].filter(isOuter)].map((each) =>
    wordsOf(each)
      .replace(/^(remembered|recalled)$/, 'memory')
      .split(' ')
      .filter((word) => word && !FILLER.test(word)),
  );
  return candidates.find((each) => each.length > 0) ?? [];
}

/** Without the indentation of the code, the bullet of a list, or the "and" of a longer sentence. */
function tidy(text: string): string {
  const margins = Array.from(text.matchAll(/\n([ \t]*)\S/g), (match) => match[1]!.length);
  const flush = text.replace(new RegExp(`\\n[ \\t]{0,${Math.min(...margins, 80)}}`, 'g'), '\n');
  const clause = flush
    .replace(/^\(([^()]*)\)$/, '$1')
    .replace(/^,? and (.)/, (_, first: string) => first.toUpperCase());
  return clause.includes('\n') ? clause : clause.replace(/^([-*•]|\d+\.) /, '');
}
