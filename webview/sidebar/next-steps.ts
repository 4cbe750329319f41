// Which actions a finding offers. One that would lead nowhere is left out.
import type { FindingRow } from '../../src/core/view/overview';
import type { FindingExtras } from '../../src/editor/messages';

export interface NextSteps {
  isFixed: boolean;
  /** The one button. */
  first: 'chooseFix' | 'showAdvice' | 'verify' | 'addTest' | null;
  canTry: boolean;
  canBrief: boolean;
}

export function nextStepsOf(
  { client, fixed, isAdvisory, templateLine }: Pick<FindingRow, 'client' | 'fixed' | 'isAdvisory' | 'templateLine'>,
  extras: FindingExtras = {},
): NextSteps {
  const state = extras.result?.state;
  const isFixed = (fixed !== null && !extras.isOpen) || state === 'proven';
  const none = { isFixed, canTry: false, canBrief: false };
  // A coding agent's user has no code to edit, run or test, and a chat template is no part of the agent.
  if (client || templateLine) return { ...none, first: isFixed ? null : 'showAdvice' };
  if (isFixed) return { ...none, first: 'addTest' };
  // A sound program can have such a finding too, so with no edit there may be nothing to fix.
  if (isAdvisory && !extras.hasFix && !extras.isEdited) return { ...none, first: 'showAdvice' };

  const hasFolder = extras.place !== undefined;
  if (extras.isEdited || state === 'untried') return { isFixed, first: 'verify', canTry: false, canBrief: hasFolder };
  return { isFixed, first: extras.hasFix ? 'chooseFix' : 'showAdvice', canTry: hasFolder, canBrief: hasFolder };
}
