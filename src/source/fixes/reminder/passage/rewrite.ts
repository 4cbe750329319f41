// Takes characters out of the code of a string, and tidies what is left.
import { insertion, replacement, type CodeChange } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import type { Node } from '../../../syntax/tree';
import { isInAny, termsOf, type Character, type CharacterRange } from './characters';

/** Characters that go, and the text for their place. It is empty, or needs no escapes. */
interface Replacement extends CharacterRange {
  text: string;
}

export function rewrite(string: Node, characters: Character[], replacements: Replacement[]): CodeChange[] {
  const kept = characters.filter((_, index) => !isInAny(replacements, index));
  // `${RULES}` alone becomes `RULES`.
  const lone = kept.length === 1 && replacements.every(({ text }) => !text) ? kept[0]?.value : undefined;
  if (lone && !lone.format) return [replacement(string, lone.node.text)];

  const terms = termsOf(string);
  const emptied: Node[] = [];
  const changes: CodeChange[] = [];
  for (const term of terms) {
    const { inside, before } = changesOfTerm(term, characters, replacements);
    if (!inside.length) continue;
    changes.push(...before);
    const rest = kept.filter((character) => character.term === term);
    if (!rest.length && inside.every(({ text }) => !text)) emptied.push(term);
    else if (isSpareTemplate(term, rest)) changes.push(replacement(term, plainString(term, characters, replacements)));
    else changes.push(...inside, ...withoutSparePrefix(term, rest));
  }
  return [...changes, ...withoutTerms(terms, emptied)];
}

/** The changes inside one term of a sum, and the text that joins the literal before it. */
function changesOfTerm(
  term: Node,
  characters: Character[],
  replacements: Replacement[],
): { inside: CodeChange[]; before: CodeChange[] } {
  const inside: CodeChange[] = [];
  const before: CodeChange[] = [];
  for (const { from, to, text } of replacements) {
    const gone = characters.slice(from, to).filter((character) => character.term === term);
    const first = gone[0];
    const last = gone.at(-1);
    if (!first || !last) continue;
    const range = { file: term.file, start: first.start, end: last.end };
    // A replacement may run across terms. Its text goes into the first of them.
    const added = first === characters[from] ? text : '';
    const previous = characters[from - 1];
    if (!added || term.kind === 'string') {
      inside.push(replacement(range, added));
    } else if (previous?.term.kind === 'string' && !isInAny(replacements, from - 1)) {
      // `'Time: ' + now` becomes `'Time: (see…)'`.
      before.push(insertion(term.file, previous.end, added));
      inside.push(replacement(term, ''));
    } else {
      inside.push(replacement(range, writerOf(term.file).string(added)));
    }
  }
  return { inside, before };
}

/** Linters report a template that could be a plain string. */
function isSpareTemplate(term: Node, rest: Character[]): boolean {
  const isUntagged = term.type === 'template_string' && term.field !== 'arguments';
  return isUntagged && !term.text.includes('\n') && !rest.some(({ value }) => value);
}

function plainString(term: Node, characters: Character[], replacements: Replacement[]): string {
  let text = '';
  for (const [index, character] of characters.entries()) {
    if (character.term !== term) continue;
    if (!isInAny(replacements, index)) text += character.text;
    else text += replacements.find(({ from }) => from === index)?.text ?? '';
  }
  return writerOf(term.file).string(text);
}

/** Linters report an f-string with no value in it. */
function withoutSparePrefix(term: Node, rest: Character[]): CodeChange[] {
  const isSpare = /^f["']/.test(term.text) && !rest.some(({ value, text }) => value || /[{}]/.test(text));
  return isSpare ? [replacement({ file: term.file, start: term.start, end: term.start + 1 }, '')] : [];
}

/** Each term goes with the operator after it, or at the end of the sum with the one before. */
function withoutTerms(terms: Node[], emptied: Node[]): CodeChange[] {
  const lastKept = terms.findLastIndex((term) => !emptied.includes(term));
  return emptied.map((term) => {
    const index = terms.indexOf(term);
    const { file } = term;
    if (index < lastKept) return replacement({ file, start: term.start, end: terms[index + 1]?.start ?? term.end }, '');
    return replacement({ file, start: terms[index - 1]?.end ?? term.start, end: term.end }, '');
  });
}
