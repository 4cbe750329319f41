// Reads a clock once, where the conversation's history is made.
//
//   before: f"Time: {datetime.now()}"
//   after:  self.started_at = datetime.now()  …  f"Time: {self.started_at}"
import type { Evidence } from '../../../core/model/evidence';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { STEPS, traceOutline } from '../../flow/trace';
import { isHistory } from '../../prompt/messages';
import { bindingOf, lookup } from '../../semantic/scopes';
import { insertion, replacement } from '../../syntax/change';
import { isPython } from '../../syntax/file';
import { writerOf } from '../../syntax/languages';
import { endOfLine, indentOf, startWithComments, statementOf } from '../../syntax/layout';
import { bodyAround, isConstructor, isSelf, nameOf, targetOf, valueOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { isShared, type Clock } from './clocks';
import type { ProposedFix } from '../offer';
import { sendersOf } from '../senders';

export function oncePerConversation([clock, another]: Clock[], evidence: Evidence | undefined): ProposedFix {
  return {
    id: 'once-per-conversation',
    title: 'Read the clock once for each conversation',
    note: 'The time goes stale in a long conversation, so say in the prompt that it is the time of the start.',
    loss: { kind: 'updates', message: 'The model gets the time at which the conversation began.' },
    write(plan) {
      if (!clock || another) refuse('The value is not made from one clock.');
      if (isShared(clock.way.slice(1).filter((node) => node.kind === 'call')))
        refuse('Other code reads the same clock.');
      const isLocal = (name: Node): boolean =>
        isSelf(name) || (bindingOf(name)?.scope ?? name.file.root) !== name.file.root;
      if (clock.node.all('name').some(isLocal)) refuse('The clock needs something that is only known later.');
      readAtStart(plan, clock.node, historiesOf(clock.node, evidence));
    },
  };
}

/** The assignments that start an empty history, such as `self.messages = []`. */
function historiesOf(clock: Node, evidence: Evidence | undefined): Node[] {
  const writes = sendersOf(clock, evidence)
    .map(({ messages }) => messages)
    .filter((messages) => messages !== undefined)
    .flatMap((messages) => traceOutline(messages, STEPS.oneValue))
    .map(({ write }) => write)
    .filter((write) => write !== undefined);
  const assignments = [
    ...(clock.closest('class')?.all('assignment') ?? []),
    ...writes.filter(({ kind }) => kind === 'value').map(({ node }) => node),
  ];
  return assignments.filter((assignment) => {
    const target = targetOf(assignment);
    return target !== undefined && isHistory(target) && /\[\]( or \[\])?$/.test(valueOf(assignment)?.text ?? '');
  });
}

function readAtStart(plan: EditPlan, clock: Node, histories: Node[]): void {
  const { file } = clock;
  const writer = writerOf(file);
  const name = writer.name('startedAt');
  const owner = clock.closest('class');
  if (lookup(name, clock) ?? owner?.text.includes(name)) refuse(`The name ${name} is taken.`);

  const field = histories.find((history) => owner?.contains(history) && isSetUp(history, owner));
  if (field) return readInClass(plan, clock, statementOf(field), name);
  const local = histories.find((history) => history.closest('function')?.contains(clock) && history.end < clock.start);
  const isOnePerProcess = histories.some(
    (history) => !history.closest('function') || nameOf(bodyAround(history)) === 'main',
  );
  if (local) addAfter(plan, statementOf(local), writer.declaration(name, clock.text));
  else if (isOnePerProcess) {
    const statement = file.root.children.find((child) => child.contains(clock)) ?? clock;
    plan.add(insertion(file, startWithComments(statement), writer.declaration(name, clock.text) + writer.gap));
  } else refuse('Cacheblame did not find where a conversation starts.');
  plan.add(replacement(clock, name));
}

/** In the constructor, or as a field of a JavaScript class. */
function isSetUp(history: Node, owner: Node): boolean {
  const fn = history.closest('function');
  return fn && owner.contains(fn) ? isConstructor(fn) : !isPython(history.file);
}

function readInClass(plan: EditPlan, clock: Node, history: Node, name: string): void {
  const { language } = writerOf(clock.file);
  if (language === 'python') {
    addAfter(plan, history, `self.${name} = ${clock.text}`);
    return plan.add(replacement(clock, `self.${name}`));
  }
  const first = clock.closest('class')?.child('body')?.children[0] ?? history;
  const field = writerOf(clock.file)
    .declaration(name, clock.text)
    .replace('const ', language === 'typescript' ? 'private readonly ' : '');
  plan.addBefore(first, field);
  plan.add(replacement(clock, `this.${name}`));
}

function addAfter(plan: EditPlan, statement: Node, code: string): void {
  plan.add(insertion(statement.file, endOfLine(statement) ?? statement.end, `\n${indentOf(statement)}${code}`));
}
