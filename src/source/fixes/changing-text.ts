// The edits for text that changes in the system prompt or a tool's description.
import type { Evidence } from '../../core/model/evidence';
import { nodeOf } from '../prompt/sites';
import type { Workspace } from '../semantic/workspace';
import type { Remedies, Site } from '../site';
import { clocksAt } from './clock/clocks';
import { dateOnly } from './clock/date-only';
import { oncePerConversation } from './clock/once-per-conversation';
import { fixesOf } from './offer';
import { splitPrompt } from './split/split-prompt';

/**
 * Adds the other edits to the reminders. A split comes first, since it is smaller and the text stays in the system
 * prompt. The edits that lose something come last.
 */
export function withOtherEdits(reminders: Remedies, workspace: Workspace, site: Site, evidence?: Evidence): Remedies {
  const node = nodeOf(workspace, site);
  const split = node ? fixesOf([splitPrompt(site, node, evidence)]) : [];
  const clocks = site.cause === 'dynamic-value' ? clocksAt(workspace, site) : [];
  const lesser = clocks.length ? fixesOf([dateOnly(clocks), oncePerConversation(clocks, evidence)]) : [];
  return { ...reminders, fixes: [...split, ...reminders.fixes, ...lesser] };
}
