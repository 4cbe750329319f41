// Keeps Claude's cache for an hour, to bridge idle gaps.
//
//   before: cache_control: { type: 'ephemeral' }
//   after:  cache_control: { type: 'ephemeral', ttl: '1h' }
import type { Evidence } from '../../core/model/evidence';
import { providerOf } from '../../core/providers';
import { addEntry } from '../edit/options';
import { EditPlan } from '../edit/plan';
import { attempt, Refusal, refuse } from '../edit/refusal';
import { isNothing, sourcesOf } from '../flow/values';
import { markersNear } from '../prompt/markers';
import { requestAround, requestsOf } from '../prompt/requests';
import { workspaceOf } from '../semantic/workspace';
import type { Edit, Remedies } from '../site';
import { replacement } from '../syntax/change';
import { writerOf } from '../syntax/languages';
import { valueAt, valueOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Node } from '../syntax/tree';

export function longerLifetime(node: Node, evidence: Evidence | undefined): Remedies {
  const provider = providerOf({ model: evidence?.model })?.id ?? evidence?.api ?? 'anthropic';
  if (provider !== 'anthropic') return { fixes: [] };
  const edits = attempt(() => editsFor(node));
  if (edits instanceof Refusal) {
    const writer = writerOf(node.file);
    const code = writer.record({ type: writer.string('ephemeral'), ttl: writer.string('1h') });
    const reason = `${edits.message} For an hour, every marker has to read like this.`;
    return { fixes: [], advice: { reason, code, language: writer.language } };
  }
  const note =
    'Every cache write then costs twice the input price instead of 1.25 times. That pays only if gaps of 5 to 60 minutes are common.';
  return {
    fixes: [{ id: 'longer-ttl', title: 'Keep the cache for one hour', note, edits }],
  };
}

/** Gives all of a request's markers the longer lifetime, since a long one may not follow a short one. */
function editsFor(node: Node): Edit[] {
  const plan = new EditPlan();
  for (const marker of new Set(markersWith(node).flatMap((each) => sourcesOf(valueOf(each) ?? each)))) {
    if (isNothing(marker)) continue;
    if (marker.kind !== 'object' || !valueAt(marker, 'type')) refuse('One of the markers is made elsewhere.');
    const writer = writerOf(marker.file);
    const ttl = valueAt(marker, 'ttl');
    if (ttl && constantOf(ttl) === undefined) refuse('The lifetime is already a setting.');
    if (!ttl)
      addEntry(plan, marker, 'ttl', /as const/.test(marker.text) ? writer.constant('1h', marker) : writer.string('1h'));
    else if (constantOf(ttl) !== '1h') plan.add(replacement(ttl, writer.string('1h')));
  }
  const edits = plan.finish();
  return edits.length ? edits : refuse('No marker with a shorter lifetime was found.');
}

/** The markers of the request at a node, or of the requests that the marker at the node is part of. */
function markersWith(node: Node): Node[] {
  const request = requestAround(node);
  if (request) return markersNear(request);
  const markers = requestsOf(workspaceOf(node.file))
    .map(markersNear)
    .filter((list) => list.includes(node))
    .flat();
  return markers.length ? markers : refuse('Cacheblame could not follow this marker to a request.');
}
