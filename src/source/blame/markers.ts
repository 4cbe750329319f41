// Blame for what was or was not cached: the marker that sets a place and a lifetime, and the request that needs one.
import { rulesFor } from '../../core/providers';
import { STEPS, trace } from '../flow/trace';
import type { ModelRequest } from '../frameworks/framework';
import type { Node } from '../syntax/tree';
import { blameAt, type BlamedPlace, type BlameContext } from './place';
import type { Tier } from './tiers';
import { requestsFor, settingsOf } from './requests';

const KEYS = ['cache_control', 'cacheControl', 'cachePoint'];
const MAX_REQUESTS = 10;

export function blameMarker(context: BlameContext): BlamedPlace[] {
  const { cause, api, model } = context.evidence;
  const usesMarkers = api === 'anthropic' || api === 'converse' || rulesFor({ model }).entries === 'marked';
  const markers = usesMarkers ? KEYS.flatMap((key) => settingsOf(context, key)) : [];
  const requests = requestsFor(context)
    .slice(0, MAX_REQUESTS)
    .map((request) => ({ request, own: markersOf(request, markers) }));
  if (cause === 'no-breakpoint') {
    // Where the likeliest request has its marker by now, a less likely one does not inherit the blame.
    const firstMarked = requests.findIndex(({ own }) => own.length > 0);
    const bare = firstMarked < 0 ? requests : requests.slice(0, firstMarked);
    return bare.map(({ request: { node } }) => {
      const site = context.suspects.find(({ file, start }) => node.file.path === file && node.start === start);
      return site ? { site, tier: 'request' } : blameAt(node, 'request', 'This request has no `cache_control`.');
    });
  }
  const atMarkers = (nodes: Node[], tier: Tier): BlamedPlace[] =>
    nodes.map((node) => blameAt(node, tier, 'This marker decides what is cached, and for how long.'));
  const found = requests.flatMap(({ request, own }) => [
    ...atMarkers(own, 'pattern'),
    blameAt(request.node, 'request', 'The request is made here.'),
  ]);
  return [...found, ...atMarkers(markers, 'request')];
}

function markersOf({ node, options, messages, endpoint }: ModelRequest, markers: Node[]): Node[] {
  // A framework's model or chain can hold the marker too.
  const inputs = new Set([...options.values(), messages, ...endpoint]);
  const traced = markers.length > 0 ? [...inputs].filter((value) => value !== undefined) : [];
  const flow = traced.flatMap((value) => trace(value, STEPS.withHelpers));
  const holders = [
    node,
    ...flow.map((step) => step.write?.node ?? step.node).filter(({ kind }) => kind !== 'function'),
  ];
  return markers.filter((marker) => holders.some((holder) => holder.contains(marker) || holder.parent === marker));
}
