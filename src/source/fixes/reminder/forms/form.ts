import type { Placement } from '../../../../core/model/evidence';
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import type { ModelRequest } from '../../../frameworks/framework';
import { isMentioned } from '../../../frameworks/imports';
import { optionOf } from '../../../frameworks/options';
import type { ReminderContext } from '../context';

/** One way to send a reminder. `write` adds its edits or refuses, and returns what the user should know of them. */
export interface Form {
  id: string;
  /** `name` is what the reminder holds. */
  title(name: string): string;
  placement: Placement;
  write(plan: EditPlan, context: ReminderContext): string;
}

/** What the model gets, for a form's note. */
export function whatMoves({ passage, site }: ReminderContext): string {
  const home = site.layer === 'tools' ? "the tool's description" : 'the system prompt';
  return passage.cut?.leavesPointer
    ? `The sentence stays in ${home}, and points to a reminder for its value.`
    : `The model gets this text in a reminder, and no longer in ${home}.`;
}

/** Refuses where a reminder cannot be left out of the next request. */
export function checkCanTrail({ evidence, rules, requests, turn }: ReminderContext): void {
  if (evidence?.reminder?.trailingHarm) refuse(evidence.reminder.trailingHarm);
  if (rules.bindsThinking) {
    refuse('This model binds its thinking to the text before it, so a reminder cannot be left out later.');
  }
  if (rules.readsWholeUnits && turn?.isStored) refuse('This provider would bill each turn twice.');
  if (isHeldByProvider(requests[0])) refuse('The provider stores all input, so a reminder cannot be taken back.');
}

/** Whether the provider keeps the history, and a request holds only what is new. */
export function isHeldByProvider(request: ModelRequest): boolean {
  return optionOf(request, 'previousResponseId', 'conversation', 'previousInteractionId') !== undefined;
}

/** Refuses where a message of the user's cannot come between a tool's result and the model's next step. */
export function checkCanFollowResults({ evidence, rules, requests: [request], hasTools }: ReminderContext): void {
  if (!hasTools) return;
  const api = request.api ?? evidence?.api;
  if (api === 'gemini') refuse("Gemini takes added text only inside a function's response.");
  const replaysReasoning = api === 'anthropic' ? request.options.has('thinking') : api !== 'openai-chat';
  if (rules.dropsReasoning && replaysReasoning) refuse("A message after a tool's result would drop the reasoning.");
  const hasServerTool = /["'](web_search|web_fetch|code_execution|tool_search_tool\w*)_\d{8}/.test(
    request.node.file.text,
  );
  if (hasServerTool || isMentioned(request.node, 'pause_turn', 'allowed_callers')) {
    refuse("While a server's tool is running, the provider takes nothing but results.");
  }
}
