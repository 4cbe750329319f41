// The plain reminder: the text leaves the prompt, and the same expression joins the user's message.
//
//   - system = `${RULES}\nTime: ${now()}`
//   + system = RULES
//   - history.push({ role: 'user', content: text })
//   + history.push({ role: 'user', content: `${text}\n\n<system-reminder>Time: ${now()}</system-reminder>` })
import type { Api } from '../../../../core/model/evidence';
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { lookup } from '../../../semantic/scopes';
import { parenthesesFor, keyOfShorthand, replacement } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { dialectOf, type Text } from '../../../syntax/languages/dialect';
import { indentOf, lineStart, statementOf } from '../../../syntax/layout';
import type { Node } from '../../../syntax/tree';
import { freeName, hasRoomBefore, linesBefore, statementBeside } from '../../../edit/statements';
import { declare, expressionFor, textPart } from '../code';
import { checkRepeatable } from '../move/dependencies';
import { moveTo } from '../move/move';
import { checkUpToDate } from '../move/same-value';
import { charactersOf } from '../passage/characters';
import { placesOnAllWays } from '../turn/choose';
import type { MessagePlace } from '../turn/places';
import { whatMoves, type Form } from './form';
import { writeInGraphNode } from './graph-node';

/** No formatter breaks a string, so a longer line gets a variable. */
const MAX_LINE = 120;

export const plain: Form = {
  id: 'move-to-reminder',
  title: (name) => `Move the ${name} into a message reminder`,
  placement: 'stored',
  write(plan, context) {
    const { turn, uses, requests, passage, rules, evidence } = context;
    if (context.changesWithinTurn) refuse("A tool may change this text, and the user's message would be late with it.");
    const note = `${whatMoves(context)} It joins each message of the user, so whatever shows the history shows it too.`;
    if (writeInGraphNode(plan, context)) return note;
    if (!turn) refuse("Cacheblame found no place where the user's message is made.");
    const isInRequest = ({ node }: MessagePlace): boolean => requests.some((request) => request.node.contains(node));
    if (turn.isStored === false || (!turn.isStored && rules.bindsThinking && turn.places.some(isInRequest))) {
      refuse("The user's message is not stored as it is sent.");
    }
    const groups = placesOnAllWays(turn, uses, requests);
    for (const places of groups) {
      if (passage.cut)
        checkUpToDate(
          passage.cut,
          startOf(places),
          uses.map(({ node }) => node),
        );
    }
    const texts = moveTo(plan, passage, groups.map(startOf));
    for (const [index, places] of groups.entries()) {
      addToAll(plan, places, texts[index] ?? [], requests[0].api ?? evidence?.api);
    }
    return note;
  },
};

/** The first place, or the statement around it that is in one block with the last. */
function startOf(places: MessagePlace[]): Node {
  const first = places[0]?.text ?? refuse("Cacheblame found no place where the user's message is made.");
  return places.length > 1 ? statementBeside(first, places.at(-1)?.text ?? first) : first;
}

/**
 * Adds the reminder at each place. Several share one variable, since a message and its stored copy must get the same
 * text.
 */
function addToAll(plan: EditPlan, places: MessagePlace[], reminder: Text, api: Api | undefined): void {
  const start = startOf(places);
  const [only, another] = places;
  const isInline =
    only !== undefined &&
    (only.shape === 'either' || !another) &&
    (reminder.length === 1 || fitsInline(only, reminder));
  const added = isInline ? reminder : [{ code: declare(plan, start, reminder) }];
  const content = only?.shape === 'either' ? declareContent(plan, only, added, api, start) : undefined;
  for (const place of places) {
    const { text, shape } = place;
    const key = keyOfShorthand(text);
    const code = content ?? (shape === 'list' ? listWith(place, added, api, place.node) : stringWith(text, added));
    plan.add(replacement(text, key + code));
  }
}

function fitsInline({ text, shape }: MessagePlace, reminder: Text): boolean {
  const { file, start, end } = text;
  // A clock that is read before the program waits for the user would be old by the time that it is sent.
  if (/\bawait\b|\binput\(/.test(text.text) || !hasRoomBefore(text)) return true;
  const restOfLine = `${file.text.slice(end, end + MAX_LINE)}\n`.indexOf('\n');
  return (
    shape === 'string' && start - lineStart(file, start) + stringWith(text, reminder).length + restOfLine <= MAX_LINE
  );
}

/** For content that is a string at some times and a list at others. Returns the name of its variable. */
function declareContent(
  plan: EditPlan,
  place: MessagePlace,
  reminder: Text,
  api: Api | undefined,
  start: Node,
): string {
  const { text } = place;
  checkRepeatable(text);
  const name = lookup('content', text) ? freeName(writerOf(text.file).name('userContent'), [text]) : 'content';
  const indent = indentOf(statementOf(start));
  const list = listWith(place, reminder, api, text.file.root);
  const lines = dialectOf(text.file).assignByType(name, text.text, stringWith(text, reminder), list, true);
  plan.add(
    linesBefore(
      start,
      lines.map((line) => indent + line),
    ),
  );
  return name;
}

/** `near` is where the list is written, which decides whether its types need spelling out. */
function listWith({ text, node }: MessagePlace, reminder: Text, api: Api | undefined, near: Node): string {
  const items = text.kind === 'list' ? text.children.map((item) => item.text) : [writerOf(text.file).spread(text.text)];
  return `[${[...items, textPart(node, expressionFor(reminder, text), api, near)].join(', ')}]`;
}

function stringWith(text: Node, reminder: Text): string {
  const dialect = dialectOf(text.file);
  const added = ['\n\n', ...reminder];
  if (!text.text.includes('\n'))
    return dialect.text([...(text.kind === 'string' ? textIn(text) : [{ code: text.text }]), ...added]);
  const [open, close] = text.operator === '+' ? ['', ''] : parenthesesFor(text);
  return `${open}${text.text}${close} + ${dialect.text(added)}`;
}

function textIn(string: Node): Text {
  return charactersOf(string).map(({ text, value }) =>
    value ? { code: value.node.text, format: value.format } : text,
  );
}
