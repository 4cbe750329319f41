import { cadenceOf, type Cadence } from '../../flow/cadence';
import type { Step } from '../../flow/step';
import { chainOf, startOf } from '../../flow/trace';
import { volatilesIn, type Volatile } from '../../flow/volatile';
import { outlivesCall } from '../../flow/writes';
import { entranceOf } from '../../prompt/holes';
import { messageOf } from '../../prompt/messages';
import { requestNodesIn, requestOf } from '../../prompt/requests';
import type { Sink } from '../../prompt/sinks';
import type { Site } from '../../site';
import { conditionsAround, guardsBefore } from '../../syntax/control';
import { callAround } from '../../syntax/shapes';
import { quote, words, wordsOf } from '../../syntax/words';
import { PLACES, siteOnFlow, type Verdict } from '../report';

const NOUNS: Record<Volatile['kind'], string> = {
  clock: 'clock',
  random: 'random value',
  link: 'signed link',
  counter: 'counter',
};
const RECORDED = /\b(created|updated|modified|started|saved|added|finished|completed|expires|last \w+)\b/;
const NAMES_CONVERSATION =
  /\b(session|conversation|conv|thread|chat|user|agent|task|workspace) (id|key|uuid)\b|\b(dir|directory|path|cwd|workdir)$/;

/** A clock, random value, signed link or counter in the part of a prompt that should stay the same. */
export function dynamicValue(sink: Sink, flow: Step[]): Site[] {
  return volatilesIn(flow).flatMap((volatile) => {
    const entrance = sink.placeholder ? { hole: sink.placeholder, filler: sink.node.span } : entranceOf(volatile.step);
    if (!entrance || isRecorded(volatile) || isInReply(volatile)) return [];
    // Ids are everywhere in a program. One that is not seen to stand in the text is far more often a wrong trail.
    if (volatile.kind !== 'clock' && !entrance.hole && chainOf(volatile.step).length > 8) return [];
    const place = PLACES[sink.kind];
    return [{ ...siteOnFlow(volatile.node, volatile.step, place, judge(volatile, sink), entrance.hole), ...entrance }];
  });
}

function judge(volatile: Volatile, { kind }: Sink): Verdict {
  const place = PLACES[kind];
  const what = `The ${volatile.precision === 'day' ? 'date' : NOUNS[volatile.kind]} ${quote(volatile.node)} goes into ${place}`;
  const verdict = (severity: Site['severity'], rest: string): Verdict => ({
    cause: 'dynamic-value',
    severity,
    message: `${what}${rest}`,
  });
  const cadence = cadenceOfVolatile(volatile);
  const cure = 'Send it in a reminder on the user turn.';
  if (volatile.precision === 'day') return verdict('hint', ', so the cache is lost once a day.');
  if (cadence === 'process')
    return verdict('hint', '. It is fixed at start-up, so the cache is lost with each restart.');
  if (cadence === 'conversation')
    return verdict('info', `, so each new conversation starts with a cold cache. ${cure}`);
  if (volatile.precision === 'hour')
    return verdict('info', `, so everything after it misses the cache once an hour. ${cure}`);
  return verdict(
    kind === 'persona' ? 'info' : 'warning',
    `, so everything after it misses the cache whenever it changes. ${cure}`,
  );
}

export function cadenceOfVolatile({ kind, step }: Volatile): Cadence {
  if (kind === 'counter') return 'turn';
  const cadence = cadenceOf(step);
  const chain = chainOf(step);
  // An id that is made only where there is none yet, or that reaches the prompt from afar, lasts as its name says.
  const isLasting = ({ write }: Step): boolean =>
    write !== undefined &&
    NAMES_CONVERSATION.test(wordsOf(write.target)) &&
    (outlivesCall(write) ||
      isFallback(step) ||
      (write.kind === 'parameter' && !startOf(step).node.closest('function')?.contains(step.node) && !step.frame));
  return cadence === 'turn' && chain.some(isLasting) ? 'conversation' : cadence;
}

/** A value that is used only where no other is given. */
export function isFallback(step: Step): boolean {
  return chainOf(step).some(({ node, write }) => {
    if (/^(\?\?|\|\||or)$/.test(node.parent?.operator ?? '') && node.field === 'right') return true;
    if (node.parent?.kind === 'ternary' || (callAround(node)?.name === 'get' && callAround(node)?.args[1] === node))
      return true;
    if (node.parent?.kind === 'return') return guardsBefore(node).length > 0;
    return (
      write?.target.kind === 'name' &&
      write.kind === 'value' &&
      conditionsAround(node).some(({ text }) => text.includes(write.target.text))
    );
  });
}

/** A function that calls a model returns the model's reply, whatever else it may fall back on. */
function isInReply({ step }: Volatile): boolean {
  for (let { frame } = step; frame; frame = frame.outer) {
    const { fn } = frame;
    if (requestNodesIn(fn.file).some((call) => call.closest('function') === fn && requestOf(call)?.api)) return true;
  }
  return false;
}

/** The time or id of a stored record is read back unchanged. */
function isRecorded({ step }: Volatile): boolean {
  const chain = chainOf(step);
  if (chain.some(({ path }) => RECORDED.test(words(path[0] ?? '')))) return true;
  // Code that picks the system prompt out of all the messages seems to read the other turns as well.
  if (chain.some(({ node }) => messageOf(node)?.role === 'user')) return true;
  return chain.some(({ write }) => write?.kind === 'insert' && outlivesCall(write) && !isBuilder(write.target, chain));
}

/** A list that is filled and joined while one prompt is built, unlike a log that grows between requests. */
function isBuilder(container: Step['node'], chain: Step[]): boolean {
  const isEntered = chain.some(({ frame }) => frame?.fn === container.closest('function'));
  const name = wordsOf(container);
  const isClosure = container.kind === 'name' && chain.some(({ node }) => node.contains(container));
  return (
    isEntered ||
    isClosure ||
    /\b(parts|sections|lines|blocks|segments|prompts?|system|instructions|vars|variables|context)\b/.test(name)
  );
}
