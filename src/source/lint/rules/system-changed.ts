import { cadenceOf } from '../../flow/cadence';
import { FILE_NAME, type FlowStep } from '../../flow/step';
import { chainOf } from '../../flow/trace';
import { windowAt } from '../../prompt/windows';
import type { Sink } from '../../prompt/sinks';
import type { Site } from '../../site';
import { callOf, optionsOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { quote, wordsOf } from '../../syntax/words';
import { PLACES, unproven } from '../report';
import { whatFollows } from '../stakes';
import { sitesInText, type ChangingText } from '../text-sites';

const GIT = /^\W*git\W+(status|diff|log)\b/;
const RETRIEVES = /\b(similarity search|retrieve|recall|(search|query|relevant) (memory|memories|documents|docs))\b/;
const SEARCH_RESULTS = 'search results';
const QUESTION = /\b(query|question|message|messages|input|text|prompt|content)\b/;
/** A command is named within so many characters of a call's arguments. */
const COMMAND_WITHIN = 60;

/** Text in the prefix that follows the state of the world: git status, search results, the latest messages. */
export function systemChanged(sink: Sink, flow: FlowStep[]): Site[] {
  const changes: ChangingText[] = [];
  for (const step of flow) {
    const source = sourceAt(step);
    if (!source || cadenceOf(step) !== 'turn') continue;
    if (changes.some((nearer) => chainOf(step).includes(nearer.step))) continue;
    const message = `${quote(step.node)} puts ${source} into ${PLACES[sink.kind]}, so everything after it misses the cache whenever that changes. Send it in a reminder on the user turn.`;
    const report = { cause: 'system-changed', severity: 'info', message } as const;
    // With one question behind it, such text is the request's own input, and has to be paid for anywhere.
    const isProven = whatFollows(sink) === 'history' && (source !== SEARCH_RESULTS || takesQuestion(step.node));
    changes.push({ node: step.node, step, report: isProven ? report : unproven(report), needsHole: true });
  }
  return sitesInText(sink, flow, changes);
}

export function sourceAt({ node, path, outline }: FlowStep): string | undefined {
  if (path[0] === FILE_NAME) return undefined;
  if (!path.length && windowAt(node)?.ofHistory) return 'the latest messages';
  const call = node.kind === 'call' && !outline ? callOf(node) : undefined;
  if (!call) return undefined;
  if (GIT.test(node.child('arguments')?.text.slice(0, COMMAND_WITHIN) ?? '')) return 'the state of the repository';
  const name = wordsOf(node);
  const searchesStore =
    /^a?(search|query)$/.test(name) && /memor|store|index|collection/i.test(call.receiver?.text ?? '');
  const hasQuery = call.args.length + call.keywords.length > 0;
  return hasQuery && (RETRIEVES.test(name) || searchesStore) ? SEARCH_RESULTS : undefined;
}

/** Whether a search is given the user's words. Only then are its results new on each turn. */
function takesQuestion(search: Node): boolean {
  const call = callOf(search);
  const given = call ? [...call.args, ...optionsOf(call).map(({ value }) => value)] : [];
  return given.some((value) => QUESTION.test(wordsOf(value)));
}
