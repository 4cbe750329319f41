import { cadenceOf } from '../../flow/cadence';
import type { Step } from '../../flow/step';
import { chainOf } from '../../flow/trace';
import { entranceOf } from '../../prompt/holes';
import type { Sink } from '../../prompt/sinks';
import type { Site } from '../../site';
import { callOf } from '../../syntax/shapes';
import { quote, wordsOf } from '../../syntax/words';
import { PLACES, siteOnFlow } from '../report';
import { windowAt } from './history-trimmed';

const GIT = /^\W*git\W+(status|diff|log)\b/;
const RETRIEVES = /\b(similarity search|retrieve|recall|(search|query|relevant) (memory|memories|documents|docs))\b/;

/** Text in the prefix that follows the state of the world: git status, search results, the latest messages. */
export function systemChanged(sink: Sink, flow: Step[]): Site[] {
  const found = new Map<Step, string>();
  for (const step of flow) {
    const source = sourceAt(step);
    if (source && !chainOf(step).some((later) => found.has(later))) found.set(step, source);
  }
  return [...found].flatMap(([step, source]) => {
    const entrance = entranceOf(step);
    if (!entrance?.hole || cadenceOf(step) !== 'turn') return [];
    const place = PLACES[sink.kind];
    const message = `${quote(step.node)} puts ${source} into ${place}, so everything after it misses the cache whenever that changes. Send it in a reminder on the user turn.`;
    const verdict = { cause: 'system-changed', severity: 'info', message } as const;
    return [{ ...siteOnFlow(step.node, step, place, verdict, entrance.hole), ...entrance }];
  });
}

export function sourceAt({ node, path, outline }: Step): string | undefined {
  if (path[0] === 'file') return undefined;
  if (!path.length && windowAt(node)?.ofHistory) return 'the latest messages';
  const call = node.kind === 'call' && !outline ? callOf(node) : undefined;
  if (!call) return undefined;
  if (GIT.test(node.child('arguments')?.text.slice(0, 60) ?? '')) return 'the state of the repository';
  const name = wordsOf(node);
  const searchesStore =
    /^a?(search|query)$/.test(name) && /memor|store|index|collection/i.test(call.receiver?.text ?? '');
  const hasQuery = call.args.length + call.keywords.length > 0;
  return hasQuery && (RETRIEVES.test(name) || searchesStore) ? 'search results' : undefined;
}
