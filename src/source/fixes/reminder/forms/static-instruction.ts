// ADK's own cure, in Python: fixed text goes to `static_instruction`, and ADK then sends `instruction` as a message.
import { addOption } from '../../../edit/options';
import { refuse } from '../../../edit/refusal';
import { callTo } from '../../../frameworks/imports';
import { optionOf } from '../../../frameworks/options';
import { placeholdersIn } from '../../../prompt/placeholders';
import { bindingOf } from '../../../semantic/scopes';
import { referentsOf } from '../../../semantic/symbols';
import { replacement } from '../../../syntax/change';
import { dialectOf, type Text } from '../../../syntax/languages/dialect';
import { returnsOf, unwrap } from '../../../syntax/shapes';
import { HOLE } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { expressionFor } from '../code';
import { charactersOf, isString, textPartsOf, textOf, type Character } from '../passage/characters';
import type { Form } from './form';

export const staticInstruction: Form = {
  id: 'static-instruction',
  title: () => 'Move the fixed text to static_instruction',
  placement: 'trailing',
  write(plan, { requests: [request], site, evidence }) {
    const isAdk = callTo(request.node, /^google\.adk\b/) !== undefined;
    const instruction = isAdk && !optionOf(request, 'staticInstruction') ? optionOf(request, 'instruction') : undefined;
    const string = instruction && stringOf(instruction);
    const hole = site.hole ?? site;
    if (!string || string.file !== request.node.file || hole.start < string.start || hole.end > string.end) {
      refuse("The text is not written in an ADK agent's `instruction`.");
    }
    if (evidence?.reminder?.trailingHarm) refuse(evidence.reminder.trailingHarm);
    const lines = linesOf(charactersOf(string));
    const isChanging = (line: Character[]): boolean =>
      line.some(({ start, end, value }) => (start <= hole.start && hole.start < end) || isLocal(value?.node)) ||
      placeholdersIn(textOf(line).replaceAll(HOLE, '')).length > 0;
    const fixed = lines.filter((line) => !isChanging(line)).flat();
    if (!textOf(fixed).trim()) refuse('All of the instruction changes.');
    const changing = dialectOf(string.file).text(codeOf(lines.filter(isChanging).flat()));
    plan.add(replacement(string, changing));
    addOption(plan, request, 'static_instruction', expressionFor(codeOf(fixed), string));
    return 'ADK sends the fixed text as the system prompt, and the rest as a message. It needs ADK 1.15 or later.';
  },
};

/** The instruction itself, or what its function returns. */
function stringOf(instruction: Node): Node | undefined {
  const [referent] = referentsOf(instruction);
  const [result, another] = referent?.kind === 'function' ? returnsOf(referent.node) : [instruction];
  return result && !another && isString(unwrap(result)) ? unwrap(result) : undefined;
}

/** Each with its line break. */
function linesOf(characters: Character[]): Character[][] {
  const lines: Character[][] = [[]];
  for (const character of characters) {
    lines.at(-1)?.push(character);
    if (character.text === '\n') lines.push([]);
  }
  return lines;
}

/** Whether a value is computed for each request, and so cannot move to where the agent is made. */
function isLocal(value: Node | undefined): boolean {
  const isOfFunction = (name: Node): boolean => bindingOf(name)?.scope.kind === 'function';
  return value !== undefined && (value.all('name').some(isOfFunction) || value.all('call').length > 0);
}

function codeOf(characters: Character[]): Text {
  return textPartsOf(characters).map((part) =>
    typeof part === 'string' ? part : { code: part.node.text, format: part.format },
  );
}
