// Puts what changes at the end of the system prompt, so that separate requests share all that comes before it.
//
//   before: `Time: ${now()}\n${RULES}`
//   after:  `${RULES}\n\nTime: ${now()}`, and for Claude a marker between the two
import type { Evidence } from '../../../core/model/evidence';
import { addHelper, type Helper } from '../../edit/helper';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { isConversation } from '../../prompt/conversation';
import { workspaceOf } from '../../semantic/workspace';
import type { Site } from '../../site';
import { replacement, wrapping } from '../../syntax/change';
import { writerOf } from '../../syntax/languages';
import { nameOf, unwrap, valueAt } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { removeRequestMarker } from '../marker/request';
import { systemOf } from '../marker/system';
import { targetsOf, type Target } from '../marker/target';
import type { ProposedFix } from '../offer';
import { sendersOf } from '../senders';
import { moveToEnd } from './reorder';

/** Fewer letters than this could stand anywhere in the prompt. */
const SHORTEST_LABEL = 4;

export function splitPrompt(site: Site, node: Node, evidence: Evidence | undefined): ProposedFix {
  return {
    id: 'split-prompt',
    title: 'Put the changing text last in the system prompt',
    note: 'The model gets the same text in another order. In a conversation, a change would still miss the history.',
    write(plan) {
      if (!isOneShot(node, evidence)) refuse('These requests are a conversation.');
      const file = site.hole && workspaceOf(node.file).file(site.hole.file);
      if (!site.hole || !file || site.layer === 'tools' || site.layer === 'messages')
        refuse('The changing text is not in the system prompt.');
      const label = moveToEnd(plan, file, site.hole);
      for (const target of targetsOf(node, evidence)) markBefore(plan, target, label);
    },
  };
}

function isOneShot(node: Node, evidence: Evidence | undefined): boolean {
  if (evidence?.repeats) return evidence.repeats.every(({ part }) => part === 'system');
  const requests = sendersOf(node, evidence);
  return requests.length > 0 && !requests.some((request) => isConversation(request));
}

/** Claude reads only up to a marker, so the prompt is sent as two blocks. */
function markBefore(plan: EditPlan, target: Target, label: string): void {
  const system = systemOf(target);
  if (!system || /^(ai-sdk|converse|unknown)$/.test(target.style))
    refuse('This system prompt cannot be sent in two blocks.');
  const helper = helperFor(system, label);
  // An earlier fix has split the prompt, and this text now comes after its marker.
  if (nameOf(system) === writerOf(system.file).name(helper.name)) return;
  if (label.length < SHORTEST_LABEL) refuse('The changing text has no label to split the prompt at.');
  removeRequestMarker(plan, target);
  const name = addHelper(plan, system, helper);
  if (unwrap(system).kind !== 'list') return plan.add(...wrapping(system, `${name}(`, ')'));

  const [block, another] = unwrap(system).children;
  const text = block && !another ? valueAt(block, 'text') : undefined;
  if (!text) refuse('The system prompt has several blocks already.');
  const { file } = system;
  plan.add(
    replacement({ file, start: system.start, end: text.start }, `${name}(`),
    replacement({ file, start: text.end, end: system.end }, ')'),
  );
}

function helperFor(near: Node, label: string): Helper {
  const purpose = 'The fixed start of the prompt is cached. What changes comes after its marker.';
  const typescript = `/** ${purpose} */
function splitPrompt(prompt: string) {
  const at = prompt.indexOf(LABEL);
  if (at <= 0) return prompt;
  return [
    { type: 'text' as const, text: prompt.slice(0, at), cache_control: { type: 'ephemeral' as const } },
    { type: 'text' as const, text: prompt.slice(at) },
  ];
}`;
  const python = `def split_prompt(prompt: str):
    """${purpose}"""
    at = prompt.find(LABEL)
    if at <= 0:
        return prompt
    return [
        {"type": "text", "text": prompt[:at], "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": prompt[at:]},
    ]`;
  return { name: 'splitPrompt', typescript, python, values: { LABEL: writerOf(near.file).string(label) } };
}
