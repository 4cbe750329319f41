import { birthsIn, type Birth } from '../flow/births';
import { cadenceOf, type Cadence } from '../flow/cadence';
import { chainOf, type Step } from '../flow/trace';
import { outlivesCall } from '../flow/writes';
import { entranceOf } from '../prompt/holes';
import type { Sink } from '../prompt/sinks';
import type { Site } from '../site';
import { quote, words, wordsOf } from '../syntax/words';
import { PLACES, siteOnFlow, type Verdict } from './report';

const NOUNS: Record<Birth['kind'], string> = {
  clock: 'clock',
  random: 'random value',
  link: 'signed link',
  counter: 'counter',
};
const RECORDED = /\b(created|updated|modified|started|saved|added|finished|completed|expires|last \w+)\b/;
const NAMES_CONVERSATION = /\b(session|conversation|conv|thread|chat|user|agent|task|workspace) (id|key|uuid)\b/;

/** A clock, random value, signed link or counter in the part of a prompt that should stay the same. */
export function dynamicValue(sink: Sink, flow: Step[]): Site[] {
  return birthsIn(flow).flatMap((birth) => {
    const entrance = sink.placeholder ? { hole: sink.placeholder, filler: sink.node.span } : entranceOf(birth.step);
    if (!entrance || isRecorded(birth) || (!entrance.hole && !birth.step.rendered && !birth.step.next)) return [];
    const place = PLACES[sink.kind];
    return [{ ...siteOnFlow(birth.node, birth.step, place, judge(birth, place), entrance.hole), ...entrance }];
  });
}

function judge(birth: Birth, place: string): Verdict {
  const what = `The ${birth.grain === 'day' ? 'date' : NOUNS[birth.kind]} ${quote(birth.node)} goes into ${place}`;
  const verdict = (severity: Site['severity'], rest: string): Verdict => ({
    cause: 'dynamic-value',
    severity,
    message: `${what}${rest}`,
  });
  const cadence = cadenceOfBirth(birth);
  const cure = 'Send it in a reminder on the user turn.';
  if (birth.grain === 'day') return verdict('hint', ', so the cache is lost once a day.');
  if (cadence === 'process')
    return verdict('hint', '. It is fixed at start-up, so the cache is lost with each restart.');
  if (cadence === 'conversation')
    return verdict('info', `, so each new conversation starts with a cold cache. ${cure}`);
  if (birth.grain === 'hour') return verdict('info', `, so everything after it misses the cache once an hour. ${cure}`);
  return verdict('warning', `, so everything after it misses the cache whenever it changes. ${cure}`);
}

export function cadenceOfBirth({ kind, step }: Birth): Cadence {
  if (kind === 'counter') return 'turn';
  const cadence = cadenceOf(step);
  // An id that is made only where there is none yet, or that reaches the prompt from afar, lasts as its name says.
  const isLasting = ({ node, write }: Step, index: number, chain: Step[]): boolean =>
    write !== undefined &&
    NAMES_CONVERSATION.test(wordsOf(write.target)) &&
    (write.kind === 'parameter' ||
      outlivesCall(write) ||
      write.node.parent?.parent?.parent?.type === 'if_statement' ||
      chain.slice(0, index + 1).some((each) => each.node.kind === 'ternary') ||
      /^(\?\?|\|\||or)$/.test(node.operator ?? ''));
  return kind === 'random' && cadence === 'turn' && chainOf(step).some(isLasting) ? 'conversation' : cadence;
}

/** The time or id of a stored record is read back unchanged. */
function isRecorded({ step }: Birth): boolean {
  const chain = chainOf(step);
  if (step.path[0] === undefined && chain.some(({ path }) => RECORDED.test(words(path[0] ?? '')))) return true;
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
