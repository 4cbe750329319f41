// Moves a changing value out of the system prompt or a tool description, into a reminder in the stored history.
import { volatilesIn } from '../../flow/volatile';
import { trace } from '../../flow/trace';
import type { Fix, Remedies, Site } from '../../site';
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { nameOf, targetOf } from '../../syntax/shapes';
import { Plan } from '../../edit/plan';
import { bodyAround } from '../../edit/statements';
import { declaration, identifier, styleOf } from '../../edit/style';
import { removeUnused } from '../../edit/unused';
import { attempt, firstSafe, Refusal, refuse } from '../../edit/refusal';
import { trail, type Route } from '../trace/forward';
import { leadsTo } from '../trace/request';
import { adviceFor } from './advice';
import { guardsOf } from './carry';
import { around, extend, freeName } from './content';
import { cutsOf, type Cut } from './cut';
import { defineHelper, type CallHelper } from './helper';
import { historiesOf } from './history';
import { wholeListing } from './listing';
import { isVisible, freeNames, reach, type Work } from './reach';
import { checkNotCompared } from './read-back';
import { userRoleTest } from './role-tests';
import { kindOf, subjectOf, type Subject } from './subject';
import { checkTiming, isBuiltPerTurn } from './timing';
import { addToRound, roundsOf, type Round } from './tool-results';
import { isCopiedBefore, lifted, turnsOf, type Turn } from './turns';

interface Move {
  cuts: Cut[];
  subject: Subject;
  routes: Route[];
}

export function moveToReminder(site: Site, marked: Node): Remedies {
  const volatile = wholeListing(marked);
  const isHole = (node: Node): boolean =>
    [site.hole, site.filler].some(
      (span) => span?.file === node.file.path && span.start === node.start && span.end === node.end,
    );
  // The value may also go into a log line, or into another prompt, which has a site of its own.
  const all = cutsOf(volatile, isHole);
  const sent = all.filter(({ routes }) => routes.length);
  const first = sent[0] ?? all[0];
  const cuts = first ? sent.filter(({ step }) => bodyAround(step.node) === bodyAround(first.step.node)) : [];
  const kind = kindOf(volatile);
  const fixes = attempt(() => {
    for (const { refusal } of cuts.length ? cuts : first ? [first] : []) if (refusal) throw refusal;
    if (!cuts.length)
      refuse('Cacheblame could not follow this text from its label to the system prompt or tools of a request.');
    return choicesFor({
      cuts,
      subject: subjectOf(cuts, kind),
      routes: cuts.flatMap(({ routes }) => routes),
    });
  });
  if (fixes instanceof Refusal) return { fixes: [], advice: adviceFor(fixes, volatile, first, kind) };
  // A date costs little where it is, and so does a value from start-up, unless conversations outlive the process.
  const isDate = volatilesIn(trace(first!.step.node, 200)).some(({ precision }) => precision === 'day');
  const isReloaded = (): boolean =>
    cuts.some(({ routes }) => routes.some((route) => historiesOf(route).some(({ isOpen }) => isOpen)));
  const isWorthIt = site.severity !== 'hint' || (!isDate && isReloaded());
  return { fixes: fixes.map((fix) => ({ ...fix, automatic: fix.automatic && isWorthIt })) };
}

function choicesFor(move: Move): Fix[] {
  // Text that cannot leave the prompt is the reason to give, whichever way of adding the reminder would fail too.
  for (const cut of move.cuts) cut.erase(new Plan());
  const perHistory = move.routes
    .flatMap((route) => historiesOf(route))
    .map((history) => ({ history, turns: turnsOf(history) }));
  const turns = [...new Map(perHistory.flatMap((each) => each.turns).map((turn) => [turn.contents[0], turn])).values()];
  const rounds = [
    ...new Map(perHistory.flatMap(({ history }) => roundsOf(history)).map((round) => [round.at, round])).values(),
  ];
  if (!turns.length) refuse("Cacheblame could not find where the user's turn enters the stored history.");
  // A list that is only copied into the turn's own is not one that the turn goes into.
  const listOf = ({ lists, message }: Turn): string =>
    lists[0] && !isCopiedBefore(lists[0], message) ? nameOf(lists[0]) : '';
  const rivals = perHistory
    .map((each) => [...new Set(each.turns.map(listOf))].filter(Boolean))
    .find((names) => names.length > 1);
  const title = `Move the ${move.subject.name.join(' ')} into a message reminder`;
  if (!rivals) return [{ ...safest(move, turns, rounds), title, automatic: true }];

  const choices = rivals.map((name) =>
    attempt(() => {
      const chosen = turns.filter((turn) => listOf(turn) === name || !rivals.includes(listOf(turn)));
      const fix = safest(
        move,
        chosen,
        rounds.filter(({ write }) => nameOf(write.list) === name || !rivals.includes(nameOf(write.list))),
      );
      return {
        ...fix,
        title: `${title} in \`${name}\``,
        note: `${fix.note} Turns that go into another list get none.`,
        automatic: false,
      };
    }),
  );
  const everywhere = attempt(() => ({
    ...safest(move, turns, rounds),
    title: `${title} in every list`,
    automatic: false,
  }));
  const fixes = [everywhere, ...choices].filter((choice): choice is Fix => !(choice instanceof Refusal));
  if (!fixes.length) throw choices[0] as Refusal;
  return fixes;
}

/** Tries the plainest edit first: the reminder is made next to the prompt, and added where the message is. */
function safest(move: Move, turns: Turn[], rounds: Round[]): Pick<Fix, 'id' | 'note' | 'edits'> {
  const levels = [() => turns, () => turns.flatMap(lifted), () => turns.flatMap(lifted).flatMap(lifted)];
  return firstSafe(
    levels.flatMap((level) => [true, false].map((computes) => () => edit(move, level(), rounds, computes))),
  );
}

function edit(
  { cuts, subject, routes }: Move,
  turns: Turn[],
  rounds: Round[],
  computes: boolean,
): Pick<Fix, 'id' | 'note' | 'edits'> {
  const way = new Set(routes.flatMap(({ step }) => trail(step)));
  const clock = new Set(subject.kind === 'clock' ? cuts.flatMap(({ step }) => trail(step)) : []);
  const start = (): Work => ({ plan: new Plan(), moved: new Map(), way, clock });
  const work = start();
  const contents = turns.map((turn) => turn.contents[0]!);
  for (const content of contents) checkTiming(subject, routes, content);
  for (const turn of turns) checkNotCompared(turn);
  const isShared = (node: Node): boolean =>
    contents.some((content) => node.contains(content)) || routes.some(({ request }) => leadsTo(node, request));
  const guards = cuts.map(({ step }) => guardsOf(step.node, isShared));
  if (
    cuts.length > 1 &&
    guards.some((each) => each.length) &&
    subject.values.length > cuts[0]!.passages.flatMap(({ letters }) => letters.filter(({ value }) => value)).length
  ) {
    refuse('The value goes into the prompt in several ways, each under a condition of its own.');
  }
  // Where old messages are left out, the last copy might be among them.
  const onlyChanges =
    subject.kind === 'state' && turns.some(({ lists }) => lists.length) && !turns.some(({ isWindowed }) => isWindowed);
  const isPerTurn = contents.every((content) => isBuiltPerTurn(routes, content));
  const due = subject.kind === 'clock' || !isPerTurn ? rounds : [];
  // Code that looks for the user's messages would take a message of the reminder's own for one of them.
  const roleTest = due.some(({ inContent }) => !inContent) ? userRoleTest(contents[0]!.file) : undefined;
  const wanted = due.filter(({ inContent }) => inContent || !roleTest);

  const recipe = { subject, guards: cuts.length > 1 ? [] : guards[0]!, onlyChanges, computes };
  const fill = (current: Work, served: Round[]): void => {
    const callHelper = defineHelper(current, { ...recipe, places: [...contents, ...served.map(({ at }) => at)] });
    for (const turn of turns) addToTurn(current, turn, callHelper);
    for (const round of served) {
      const reminder = callHelper(round.at, () => historyAt(current, [round.write.list, ...turns[0]!.lists], round.at));
      addToRound(current, round, reminder, turns.find(({ history }) => history === round.history) ?? turns[0]!);
    }
  };
  // A prompt that was built once for a turn did not refresh the value between tool calls either.
  const served = isPerTurn && attempt(() => fill(start(), wanted)) instanceof Refusal ? [] : wanted;
  fill(work, served);
  for (const cut of cuts) cut.erase(work.plan);
  removeUnused(work.plan, work.moved);

  const hasTools = routes.some(({ request }) => request.options.has('tools'));
  const note = [
    `The reminder becomes part of the stored history, so an app that displays the history may show it.`,
    onlyChanges ? 'It is only sent when it has changed.' : '',
    roleTest
      ? `It is not renewed after tool results: that takes another user message, and ${roleTest.file.relativePath}:${roleTest.span.line} looks for those.`
      : hasTools && !served.length
        ? 'It is not renewed between the tool calls of one turn.'
        : '',
    'The first request afterwards misses the cache once.',
  ];
  return { id: 'move-to-reminder', note: note.filter(Boolean).join(' '), edits: work.plan.finish() };
}

function addToTurn(work: Work, { contents, lists, history }: Turn, callHelper: CallHelper): void {
  const first = contents[0]!;
  const reminder = callHelper(first, () => historyAt(work, lists, first));
  if (contents.length === 1) return extend(work.plan, first, reminder, history.request);
  // What is sent and what is stored have to be the same text, so it is made once.
  const [definition, another] = bindingOf(first)?.definitions ?? [];
  const isOwn =
    definition?.value && !another && definition.kind === 'value' && targetOf(definition.node) === definition.target;
  if (isOwn && bindingOf(first)!.references.length === contents.length && /reminder/i.test(definition.value!.text)) {
    return extend(work.plan, definition.value!, reminder, history.request);
  }
  const style = styleOf(first.file);
  const name = freeName(identifier(['user', 'content'], style), contents);
  const [before, after] = around(work.plan, first, reminder, history.request);
  work.plan.addBefore(first, declaration(name, before + first.text + after, style));
  work.plan.use(first);
  for (const content of contents)
    work.plan.replace(content, content.type === 'shorthand_property_identifier' ? `${content.text}: ${name}` : name);
}

/** The code for the messages so far. A list that is made later cannot be asked. */
function historyAt(work: Work, lists: Node[], at: Node): string {
  if (!lists.length) return '[]';
  const isReady = (list: Node): boolean =>
    freeNames(list).every(
      (name) => bindingOf(name)?.definitions[0]?.kind !== 'value' || isVisible(bindingOf(name)!, at),
    );
  const ways = lists.filter(isReady).map((list) => () => reach(work, list, at));
  return firstSafe([
    ...ways,
    () =>
      refuse('The history is not available where the turn is stored, so there is no telling whether the value is new.'),
  ]);
}
