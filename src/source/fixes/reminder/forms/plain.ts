// The plain reminder: the text leaves the prompt, and the same expression joins the user's message.
//
//   - system = `${RULES}\nTime: ${now()}`
//   + system = RULES
//   - history.push({ role: 'user', content: text })
//   + history.push({ role: 'user', content: `${text}\n\n<system-reminder>Time: ${now()}</system-reminder>` })
import type { Api } from '../../../../core/model/evidence';
import type { Plan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { replacement } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { lineStart } from '../../../syntax/layout';
import type { Node } from '../../../syntax/tree';
import { dialectOf, type Text } from '../code/dialect';
import { declare, expressionFor, textPart } from '../code/reminder';
import { hasRoomBefore, statementBeside } from '../code/statements';
import { moveTo } from '../move/move';
import { charactersOf } from '../passage/characters';
import { placesOnAllWays } from '../turn/choose';
import type { Place } from '../turn/places';
import { whatMoves, type Form } from './form';
import { writeInGraphNode } from './graph-node';

/** No formatter breaks a string, so a longer line gets a variable. */
const MAX_LINE = 120;

export const plain: Form = {
  id: 'move-to-reminder',
  title: (name) => `Move the ${name} into a message reminder`,
  placement: 'stored',
  write(plan, situation) {
    const { turn, uses, requests, passage, rules, evidence } = situation;
    if (situation.changesWithinTurn)
      refuse("A tool may change this text, and the user's message would be late with it.");
    const note = `${whatMoves(situation)} It joins each message of the user, so whatever shows the history shows it too.`;
    if (writeInGraphNode(plan, situation)) return note;
    if (!turn) refuse("Cacheblame found no place where the user's message is made.");
    const isInRequest = ({ node }: Place): boolean => requests.some((request) => request.node.contains(node));
    if (turn.isStored === false || (!turn.isStored && rules.bindsThinking && turn.places.some(isInRequest))) {
      refuse("The user's message is not stored as it is sent.");
    }
    const groups = placesOnAllWays(turn, uses, requests);
    const texts = moveTo(plan, passage, groups.map(startOf));
    for (const [index, places] of groups.entries()) {
      addToAll(plan, places, texts[index] ?? [], requests[0].api ?? evidence?.api);
    }
    return note;
  },
};

/** The first place, or the statement around it that is in one block with the last. */
function startOf(places: Place[]): Node {
  const first = places[0]?.text ?? refuse("Cacheblame found no place where the user's message is made.");
  return places.length > 1 ? statementBeside(first, places.at(-1)?.text ?? first) : first;
}

/** A message and its stored copy must get the very same text, so it is computed once. */
function addToAll(plan: Plan, places: Place[], reminder: Text, api: Api | undefined): void {
  const start = startOf(places);
  const [only, another] = places;
  const isOneCall = reminder.length === 1;
  const fitsLine = !!only && lineLengthWith(only, joined(only, reminder, api)) <= MAX_LINE;
  // A clock that is read before the program waits for the user would be old by the time that it is sent.
  const waits = /\bawait\b|\binput\(/.test(only?.text.text ?? '');
  const isInline = !another && only?.shape !== 'either' && (isOneCall || fitsLine || waits || !hasRoomBefore(start));
  const added = isInline ? reminder : [{ code: declare(plan, start, reminder) }];
  for (const place of places) plan.add(replacement(place.text, joined(place, added, api)));
}

function lineLengthWith({ text }: Place, code: string): number {
  const { file, start, end } = text;
  return start - lineStart(file, start) + code.length + (file.text.slice(end, end + 200) + '\n').indexOf('\n');
}

function joined(place: Place, reminder: Text, api: Api | undefined): string {
  const { text, shape } = place;
  const dialect = dialectOf(text.file);
  const isShortString = text.kind === 'string' && !text.text.includes('\n');
  const own: Text = isShortString ? textIn(text) : [{ code: text.text }];
  const asString = text.text.includes('\n')
    ? `${text.kind === 'ternary' ? `(${text.text})` : text.text} + ${dialect.text(['\n\n', ...reminder])}`
    : dialect.text([...own, '\n\n', ...reminder]);
  const part = textPart(place.node, expressionFor(reminder, text), api);
  const items = text.kind === 'list' ? text.children.map((item) => item.text) : [writerOf(text.file).spread(text.text)];
  const asList = `[${[...items, part].join(', ')}]`;
  const key = text.type === 'shorthand_property_identifier' ? `${text.text}: ` : '';
  if (shape === 'either') return key + dialect.ifString(text.text, asString, asList);
  return key + (shape === 'list' ? asList : asString);
}

function textIn(string: Node): Text {
  return charactersOf(string).map(({ text, value }) =>
    value ? { code: value.node.text, format: value.format } : text,
  );
}
