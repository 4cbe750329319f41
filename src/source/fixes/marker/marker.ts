// Adds the marker without which Claude caches nothing, at the end of what the next request repeats.
//
//   before: client.messages.create({ model, messages })
//   after:  client.messages.create({ model, messages, cache_control: { type: 'ephemeral' } })
import type { Evidence } from '../../../core/model/evidence';
import type { EditPlan } from '../../edit/plan';
import { isText, sourcesOf } from '../../flow/values';
import { markersNear } from '../../prompt/markers';
import type { Remedies } from '../../site';
import { writerOf } from '../../syntax/languages';
import type { Node } from '../../syntax/tree';
import { offer, type ProposedFix } from '../offer';
import { markLangChainModels } from './langchain';
import { markMessage } from './message';
import { markInExtraBody, markRequest, removeRequestMarker } from './request';
import { markSystem, mayBeEmpty, systemOf } from './system';
import { markerNear, targetsOf, type Target } from './target';

const PRICE =
  'Claude then caches the prompt for five minutes. Writing it costs a quarter more than uncached input, and reading it a tenth or less.';
const BY_HAND = 'Add this to the last block that the next request repeats, and keep to four markers.';

export function addMarker(node: Node, evidence: Evidence | undefined): Remedies {
  const targets = targetsOf(node, evidence);
  if (!targets.length) return { fixes: [] };
  const writer = writerOf(node.file);
  const code = writer.entry('cache_control', markerNear(node));
  return offer(candidatesFor(targets), { reason: BY_HAND, code, language: writer.language });
}

/** For a text that is sent with each newest message and not stored. A marker after it is never read. */
export function markBeforeTail(node: Node, evidence: Evidence | undefined): Remedies {
  const hasTail = evidence?.repeats?.some(({ part }) => part === 'all-but-last-message');
  return { fixes: hasTail ? addMarker(node, evidence).fixes : [] };
}

/** The smallest form first. A client that takes none of the short ones still passes on a marker in a block. */
function candidatesFor(targets: Target[]): ProposedFix[] {
  const conversations = targets.filter(({ repeated }) => repeated !== 'system');
  const form = (
    id: string,
    title: string,
    note: string,
    mark: (plan: EditPlan, target: Target) => void,
  ): ProposedFix => ({
    id,
    title,
    note,
    write: (plan) => targets.forEach((target) => markTarget(plan, target, mark)),
  });
  if (!conversations.length) {
    const note = `These requests share only their tools and system prompt. ${PRICE}`;
    return [form('mark-system', 'Add cache_control to the system prompt', note, markSystem)];
  }
  const markBlock = (plan: EditPlan, target: Target): void =>
    markMessage(plan, target, target.repeated === 'all' ? 1 : 2);
  if (conversations.some(({ repeated }) => repeated === 'all-but-last-message')) {
    const note = 'The last message is not sent again as it was, so the marker goes on the one before it.';
    return [form('mark-before-tail', 'Put cache_control ahead of the changing text', note, markBlock)];
  }
  return [
    form('add-breakpoint', 'Add cache_control', PRICE, markRequest),
    form('add-breakpoint-extra-body', 'Add cache_control in extra_body', PRICE, markInExtraBody),
    {
      id: 'mark-model',
      title: 'Add cache_control to the model',
      note: `${PRICE} Every request of this model gets the marker.`,
      write: (plan) => markLangChainModels(plan, conversations),
    },
    form('mark-last-message', 'Add cache_control to the last message', PRICE, markBlock),
  ];
}

function markTarget(plan: EditPlan, target: Target, markConversation: (plan: EditPlan, target: Target) => void): void {
  removeRequestMarker(plan, target);
  if (target.repeated === 'system') return markSystem(plan, target);
  markConversation(plan, target);
  if (canMarkSystemToo(target)) plan.tentatively(() => markSystem(plan, target));
}

/** With a marker of its own, the system prompt is still read when the history is trimmed or a new conversation starts. */
function canMarkSystemToo(target: Target): boolean {
  const { request, style } = target;
  if (style !== 'anthropic' && style !== 'converse') return false;
  const system = systemOf(target);
  const hasMarkers = markersNear(request).some(
    (marker) => !marker.contains(request.options.get('cache_control') ?? request.node),
  );
  if (!system || hasMarkers || mayBeEmpty(system)) return false;
  // A prompt of unknown shape may be a string on one path and a list of blocks on another.
  return style === 'converse' || isText(system) || sourcesOf(system).every(({ kind }) => kind === 'list');
}
