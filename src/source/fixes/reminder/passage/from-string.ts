// The passage that takes some lines or values out of a string, and leaves the rest of it.
import { pointerTo, REMINDER_END, reminderStart } from '../../../../core/base/prose';
import type { Node } from '../../../syntax/tree';
import { charactersOf, isInAny, textPartsOf, textOf, type Character } from './characters';
import { holdsOnlyClock, reminderNameOf, type BlamedValue, type Fragment } from './fragment';
import { CLOCK_NAME, isClockName, nameInLabel, UNNAMED } from './names';
import { joinLines, type HelperMark, type Passage, type Value } from './passage';
import { rewrite } from './rewrite';
import { withLineBreaks, type Selection } from './selection';
import { belongsToClock, isConstant } from './values';

export function stringPassage(fragment: Fragment, string: Node, selection: Selection, blamed: BlamedValue): Passage {
  const { lines, values, companions } = selection;
  const characters = charactersOf(string);
  const holes = namedHoles(fragment, characters, selection, blamed);
  const nameAt = (index: number): string | undefined => holes.find((hole) => hole.index === index)?.name;

  const reminders = [...lines, ...values].map((range) => {
    const parts = textPartsOf(characters.slice(range.from, range.to));
    // A whole line brings its label along. A value that leaves its sentence is known by the name in its tag.
    const needsName = values.includes(range) || parts.length === 1;
    return [reminderStart(needsName ? nameAt(range.from) : undefined), ...parts, REMINDER_END];
  });
  const changes = rewrite(string, characters, [
    ...lines.map((range) => ({ ...withLineBreaks(characters, range), text: '' })),
    ...values.map((range) => ({ ...range, text: pointerTo(nameAt(range.from) ?? '') })),
  ]);
  const leavesPointer = values.length > 0;
  const cut = { movedNode: fragment.node, parts: joinLines(reminders), removed: [], changes, leavesPointer };

  const changing = holes.filter(({ index }) => !companions.includes(index));
  const helperMarks = changing.map(({ name, value }): HelperMark => ({ kind: 'value', name, value }));
  const moved = characters.filter((_, index) => isInAny([...lines, ...values], index));
  const isClock = holdsOnlyClock(moved, blamed);
  const name = isClock ? CLOCK_NAME : (changing.find((hole) => !isClockName(hole.name))?.name ?? UNNAMED);
  return { name, isClock, origin: fragment.node, cut, helperMarks };
}

interface NamedHole {
  index: number;
  value: Value;
  name: string;
}

/** The holes that leave the string and are no constants, each with a name of its own. */
function namedHoles(
  fragment: Fragment,
  characters: Character[],
  { lines, values, changing }: Selection,
  blamed: BlamedValue,
): NamedHole[] {
  const holes: NamedHole[] = [];
  for (const [index, { value }] of characters.entries()) {
    if (!value || !isInAny([...lines, ...values], index)) continue;
    if (!changing.includes(index) && isConstant(value.node)) continue;
    const isBlamed = value.node.contains(fragment.node);
    const isClock = isBlamed ? blamed.isClock : belongsToClock(value.node);
    const label = nameInLabel(textOf(characters.slice(0, index))) ?? (isBlamed ? fragment.name : undefined);
    const name = reminderNameOf({ node: value.node, name: label }, isClock);
    holes.push({ index, value, name: unusedName(name, holes) });
  }
  return holes;
}

function unusedName(name: string, taken: NamedHole[]): string {
  let candidate = name;
  for (let number = 2; taken.some((hole) => hole.name === candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}
