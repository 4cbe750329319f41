import { cadenceOf, type Cadence } from '../../flow/cadence';
import type { FlowStep } from '../../flow/step';
import { chainOf, keysAround, startOf } from '../../flow/trace';
import { volatilesIn, type Volatile } from '../../flow/volatile';
import { outlivesCall } from '../../flow/writes';
import type { Sink } from '../../prompt/sinks';
import { callSitesOf } from '../../semantic/call-graph';
import { bindingOf } from '../../semantic/scopes';
import type { Site } from '../../site';
import { conditionOf, conditionsAround, guardsBefore } from '../../syntax/control';
import { argumentFor, bodyAround, callAround, isFallbackOperator } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { quote, words, wordsOf } from '../../syntax/words';
import { PLACES, unproven, type Report } from '../report';
import { sitesInText } from '../text-sites';
import { comesFromCaller } from '../trail';

const NOUNS: Record<Volatile['kind'], string> = {
  clock: 'clock',
  random: 'random value',
  link: 'signed link',
  counter: 'counter',
};
const CURE = 'Send it in a reminder on the user turn.';
/** A value that travels further is mostly part of a name or a record by then. */
const MOST_FUNCTIONS = 8;
const RECORDED = /\b(created|updated|modified|started|saved|added|finished|completed|expires|last \w+)\b/;
const NAMES_CONVERSATION =
  /\b(session|conversation|conv|thread|chat|user|agent|task|workspace) (id|key|uuid)\b|\b(dir|directory|path|cwd|workdir)$/;
const NAMES_PROMPT_PARTS =
  /\b(parts|sections|lines|blocks|segments|prompts?|system|instructions|vars|variables|context)\b/;

/** A clock, random value, signed link or counter in the part of a prompt that should stay the same. */
export function dynamicValue(sink: Sink, flow: FlowStep[]): Site[] {
  const volatiles = volatilesIn(flow).filter((volatile) => !isRecorded(volatile));
  const changes = volatiles.map((volatile) => {
    const report = reportOn(volatile, sink);
    return {
      node: volatile.node,
      step: volatile.step,
      report: isKnownToChange(volatile) ? report : unproven(report),
      // Ids are everywhere in a program.
      needsHole: volatile.kind !== 'clock' && comesFromCaller(volatile.step),
    };
  });
  return sitesInText(sink, flow, changes);
}

function reportOn(volatile: Volatile, sink: Sink): Report {
  const { kind, node, precision } = volatile;
  const what = `The ${precision === 'day' ? 'date' : NOUNS[kind]} ${quote(node)} goes into ${PLACES[sink.kind]}`;
  const report = (severity: Site['severity'], rest: string): Report => ({
    cause: 'dynamic-value',
    severity,
    message: `${what}${rest}`,
  });
  const cadence = cadenceOfVolatile(volatile);
  if (precision === 'day') return report('hint', ', so the cache is lost once a day.');
  if (cadence === 'process') {
    return report('hint', '. It is fixed at start-up, so the cache is lost with each restart.');
  }
  if (cadence === 'conversation') {
    // An id for each conversation mostly comes with other text of that conversation's own.
    return report(kind === 'clock' ? 'info' : 'hint', `, so each new conversation starts with a cold cache. ${CURE}`);
  }
  if (precision === 'hour') return report('info', `, so everything after it misses the cache once an hour. ${CURE}`);
  return report('warning', `, so everything after it misses the cache whenever it changes. ${CURE}`);
}

/**
 * Whether the value surely differs between requests. Not so for a time that is divided or subtracted, or for an id or
 * count that comes by way of a caller, a field or a record.
 */
function isKnownToChange({ kind, step }: Volatile): boolean {
  const chain = chainOf(step);
  if (new Set(chain.map(({ node }) => bodyAround(node))).size > MOST_FUNCTIONS) return false;
  if (standsInForArgument(step.node)) return false;
  if (kind === 'clock') return !chain.some(({ node }) => /^(-|\/|\/\/)$/.test(node.operator ?? ''));
  return (
    !comesFromCaller(step) && !chain.some(({ node, write }) => node.kind === 'object' || (write && outlivesCall(write)))
  );
}

/** The value is made in the `else` of a test of a parameter, which a caller gives. */
function standsInForArgument(value: Node): boolean {
  const fn = value.closest('function');
  const branch = value.closest(({ type }) => type === 'else_clause');
  const condition = branch?.parent && conditionOf(branch.parent);
  if (!fn || !condition || !fn.contains(condition)) return false;
  const calls = callSitesOf(fn).filter(({ node }) => !node.file.isTest);
  return condition.all('name').some((name) => {
    const definition = bindingOf(name)?.definitions[0];
    return definition?.kind === 'parameter' && calls.some((call) => argumentFor(call, fn, definition.node));
  });
}

export function cadenceOfVolatile({ kind, step }: Volatile): Cadence {
  if (kind === 'counter') return 'turn';
  const cadence = cadenceOf(step);
  return cadence === 'turn' && lastsForConversation(step) ? 'conversation' : cadence;
}

/** Whether a value is put into something named like `sessionId`, and nothing says that it is made anew for the prompt. */
function lastsForConversation(step: FlowStep): boolean {
  const isMadeByCaller = !step.frame && !startOf(step).node.closest('function')?.contains(step.node);
  return chainOf(step).some(({ write }) => {
    if (!write || !NAMES_CONVERSATION.test(wordsOf(write.target))) return false;
    return outlivesCall(write) || isFallback(step) || (write.kind === 'parameter' && isMadeByCaller);
  });
}

/** A value that is used only where no other is given. */
export function isFallback(step: FlowStep): boolean {
  return chainOf(step).some(({ node, write }) => {
    if (node.parent?.kind === 'ternary' || (isFallbackOperator(node.parent) && node.field === 'right')) return true;
    // `options.get('id', value)`
    const call = callAround(node);
    if (call?.name === 'get' && call.args[1] === node) return true;
    if (node.parent?.kind === 'return') return guardsBefore(node).length > 0;
    // `if (!id) id = value`
    if (write?.kind !== 'value' || write.target.kind !== 'name') return false;
    return conditionsAround(node).some(({ text }) => text.includes(write.target.text));
  });
}

/** Whether the value is the time or id of a stored record, such as `created_at`, which is read back unchanged. */
function isRecorded({ step }: Volatile): boolean {
  const chain = chainOf(step);
  const keys = [...chain.map(({ path }) => path[0] ?? ''), ...keysAround(step)];
  if (keys.some((key) => RECORDED.test(words(key)))) return true;
  if (chain.some(({ write }) => write && isField(write.target) && RECORDED.test(wordsOf(write.target)))) return true;
  return chain.some(({ write }) => write?.kind === 'insert' && outlivesCall(write) && !isBuilder(write.target, chain));
}

function isField(target: Node): boolean {
  return target.kind === 'member' || bindingOf(target)?.scope.kind === 'class';
}

/** A list that is filled and joined while one prompt is built, unlike a log that grows between requests. */
function isBuilder(container: Node, chain: FlowStep[]): boolean {
  const isEntered = chain.some(({ frame }) => frame?.fn === container.closest('function'));
  const name = wordsOf(container);
  const isClosure = container.kind === 'name' && chain.some(({ node }) => node.contains(container));
  return isEntered || isClosure || NAMES_PROMPT_PARTS.test(name);
}
