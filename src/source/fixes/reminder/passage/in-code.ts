// Finds the text that leaves the prompt with a value. The search goes outwards from the value for as long as the code
// around holds nothing else: a line, its condition or loop, the variable or function that gives it. Where a step leads
// to code that cannot be taken out, it gives undefined, and the step before it makes do with less.
import { refuse } from '../../../edit/refusal';
import { wrapped } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { charactersOf, stringAround, textOf, type Character } from './characters';
import { holdsOnlyClock, LIST_CANNOT_MOVE, type BlamedValue, type Fragment } from './fragment';
import { stringPassage } from './from-string';
import { isMadeForEachItem, itemAround, soleUseOf, widerExpression } from './outwards';
import type { Passage } from './passage';
import { additionAround, sectionAround, soleReadOfContainer, type Addition } from './sections';
import { select, type Selection } from './selection';
import { dependsOnValue, isSmall } from './values';
import { itemPassage, nameOfSection, pointerPassage, sectionPassage, statementPassage } from './whole';

export function passageInCode(blamed: BlamedValue): Passage {
  const { node } = blamed;
  const isList = wrapped(node).parent?.kind === 'spread' || additionAround(wrapped(node))?.addsMany === true;
  const start: Fragment = { node, isList, hasOwnLabel: false, comesAndGoes: isList };
  const string = stringAround(node);
  if (string) return passageInString(start, string, blamed);
  return passageAround(start, blamed) ?? pointerPassage(start, blamed.isClock);
}

/** Takes the next step outwards. */
function passageAround(inner: Fragment, blamed: BlamedValue): Passage | undefined {
  const fragment = { ...inner, node: wrapped(inner.node) };
  const wider = widerExpression(fragment, blamed);
  if (wider) return passageAround(wider, blamed);
  const string = fragment.isList ? undefined : stringAround(fragment.node);
  if (string) return passageInString(fragment, string, blamed);
  const addition = additionAround(fragment.node);
  if (addition) return passageOfAddition(fragment, addition, blamed);
  if (itemAround(fragment.node)) return itemPassage(fragment, blamed.isClock);

  const use = soleUseOf(fragment, blamed);
  if (!use) return undefined;
  const passage = passageAround(use, blamed);
  if (passage) return passage;
  // A pointer further in would come and go as the text did, and so still change the prompt.
  return use.comesAndGoes && !use.isList ? pointerPassage(use, blamed.isClock) : undefined;
}

/** For a fragment that is a hole of a string. The string leaves whole if it holds nothing else, or comes and goes. */
function passageInString(fragment: Fragment, string: Node, blamed: BlamedValue): Passage {
  const characters = charactersOf(string);
  const { node, hasOwnLabel, name } = fragment;
  const selection = select({ characters, value: node, change: blamed.change, hasOwnLabel });
  const hasWords = hasOwnLabel || /\p{L}/u.test(textOf(characters));
  const isRepeated = isMadeForEachItem(string);
  const isSmallString = isSmall(string, blamed.node);
  const comesAndGoes = isSmallString && (isRepeated || dependsOnValue(string, blamed.node));
  const holdsNothingElse = isAllSelected(characters, selection) || (isSmallString && !hasWords);
  if (!holdsNothingElse && !comesAndGoes) return stringPassage(fragment, string, selection, blamed);

  const whole = { node: string, name, hasOwnLabel: hasWords, comesAndGoes: fragment.comesAndGoes || comesAndGoes };
  const passage = passageAround(whole, { ...blamed, isClock: holdsOnlyClock(characters, blamed) });
  if (passage && whole.comesAndGoes) return passage;
  // The helper leaves a label that is always there in the prompt, and moves only its value.
  if (passage) return { ...passage, helperMarks: stringPassage(fragment, string, selection, blamed).helperMarks };

  // The string has to stay, so pointers take the place of its values.
  if (isRepeated) refuse(LIST_CANNOT_MOVE);
  const values = selection.changing.map((from) => ({ from, to: from + 1 }));
  return stringPassage(fragment, string, { ...selection, lines: [], values }, blamed);
}

/** Whether only white space is left of a string without the first run of selected lines. */
function isAllSelected(characters: Character[], { lines: [first] }: Selection): boolean {
  return first !== undefined && !textOf([...characters.slice(0, first.from), ...characters.slice(first.to)]).trim();
}

/** For a fragment that is added to the prompt by `+=` or `push`. */
function passageOfAddition(fragment: Fragment, addition: Addition, blamed: BlamedValue): Passage | undefined {
  const { isClock } = blamed;
  const section = sectionAround(addition, blamed.node);
  if (!section) {
    return addition.values.length > 1 ? itemPassage(fragment, isClock) : statementPassage(fragment, addition, isClock);
  }
  // Where the string or list holds nothing but this section, the search goes on from where that is read.
  const node = soleReadOfContainer(section);
  const name = nameOfSection(section, fragment, isClock);
  const further =
    node && passageAround({ node, name, isList: section.isList, hasOwnLabel: true, comesAndGoes: true }, blamed);
  return further ?? sectionPassage(fragment, section, isClock);
}
