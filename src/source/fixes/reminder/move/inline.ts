// Writes a reminder as one expression, where its code is short enough to need no function.
import { sum } from '../../../../core/base/sum';
import { bindingOf } from '../../../semantic/scopes';
import { isPython } from '../../../syntax/file';
import { writerOf } from '../../../syntax/languages';
import { statementOf } from '../../../syntax/layout';
import { isSelf } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { charactersOf, isString, textPartsOf } from '../passage/characters';
import { valuesIn, type PassageCut, type TextPart } from '../passage/passage';
import { freeNamesIn } from './dependencies';

/** More code than this is easier to read in a function. */
const MAX_INLINE_CODE = 70;

/** The parts of the reminder with each variable replaced by its value. Undefined where they need a function. */
export function inlinedParts(cut: PassageCut, dependencies: Node[], places: Node[]): TextPart[] | undefined {
  if (cut.section) return undefined;
  let replaced = 0;
  const expand = (part: TextPart): TextPart[] => {
    const value = typeof part === 'string' ? undefined : soleValueOf(part.node, dependencies);
    if (typeof part === 'string' || !value) return [part];
    replaced++;
    const isPlainText = isString(value) && !part.format && !part.suffix;
    const parts = isPlainText ? textPartsOf(charactersOf(value)) : [{ ...part, node: value }];
    return parts.flatMap(expand);
  };
  const parts = cut.parts.flatMap(expand);
  const code = valuesIn(parts).map(({ node }) => node);
  const isComplete = replaced === dependencies.length;
  return isComplete && isShort(code, places.length) && isUsableAt(places, code, cut.movedNode) ? parts : undefined;
}

/** The value of a variable that one of the dependencies sets, and that is read only here. */
function soleValueOf(name: Node, dependencies: Node[]): Node | undefined {
  const binding = name.kind === 'name' ? bindingOf(name) : undefined;
  const [definition, another] = binding?.definitions ?? [];
  if (!definition?.value || another || definition.path.length || binding?.references.length !== 1) return undefined;
  if (!dependencies.includes(statementOf(definition.node))) return undefined;
  const { value } = definition;
  // An f-string cannot hold code with a backslash.
  return isPython(value.file) && !isString(value) && value.text.includes('\\') ? undefined : value;
}

function isShort(code: Node[], copies: number): boolean {
  const length = sum(code.map(({ text }) => text.length));
  return length * copies <= MAX_INLINE_CODE && !code.some(({ text }) => text.includes('\n'));
}

/** Whether the code needs no new import at these places, and no private member of another class. */
function isUsableAt(places: Node[], code: Node[], origin: Node): boolean {
  const names = code.flatMap(freeNamesIn);
  const usesImport = names.some((name) => bindingOf(name)?.definitions[0]?.kind === 'import');
  if (usesImport && places.some(({ file }) => file !== origin.file)) return false;
  // TypeScript does not show in a member's name whether it is private.
  const mayBePrivate = (self: Node): boolean =>
    writerOf(self.file).language === 'typescript' || /^\w+\.[_#]/.test(self.parent?.text ?? '');
  return !names.filter(isSelf).some(mayBePrivate) || places.every((place) => origin.closest('class')?.contains(place));
}
