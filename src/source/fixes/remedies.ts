import { isTrimmedByEngine, type Evidence } from '../../core/model/evidence';
import { nodeOf } from '../prompt/sites';
import type { Workspace } from '../semantic/workspace';
import type { Remedies, RemedyOptions, Site } from '../site';
import { allowedTools } from './allowed-tools';
import { withOtherEdits } from './changing-text';
import { deferTools } from './defer-tool';
import { longerLifetime } from './longer-ttl';
import { addMarker, markBeforeTail } from './marker/marker';
import type { Problem } from './problems';
import { moveToReminder } from './reminder/fix';
import { sortOnCopy } from './sort/sort';
import { stableKey } from './stable-key';
import { stepWindow } from './window/window';

/** The remedies at the likeliest place of a problem. */
export function remediesFor(
  workspace: Workspace,
  { site, finding }: Problem<{ evidence: Evidence }>,
  options?: RemedyOptions,
): Remedies {
  return site ? remedies(workspace, site, finding?.evidence, options) : { fixes: [] };
}

/** The edits that may cure a site or, where there is none, what to do by hand. Only a trial tells which of them do. */
export function remedies(workspace: Workspace, site: Site, evidence?: Evidence, options: RemedyOptions = {}): Remedies {
  if (site.cause === 'dynamic-value' || site.cause === 'system-changed' || site.cause === 'tool-edited') {
    const reminders = moveToReminder(workspace, site, evidence, options);
    return withOtherEdits(reminders, workspace, site, evidence);
  }
  const node = nodeOf(workspace, site);
  if (!node) return { fixes: [] };
  switch (site.cause) {
    case 'tools-reordered':
    case 'lines-reordered':
      return sortOnCopy(site, node);
    case 'tool-set-changed': {
      const { fixes, advice } = allowedTools(node, evidence);
      return { fixes: [...fixes, ...deferTools(node, evidence)], advice };
    }
    case 'no-breakpoint':
    case 'breakpoint-misplaced':
    case 'unread-write':
      return addMarker(node, evidence);
    case 'reminder-dropped':
      return markBeforeTail(node, evidence);
    case 'history-trimmed':
      return isTrimmedByEngine(evidence) ? { fixes: [] } : stepWindow(node, evidence);
    case 'cache-key-changed':
      return stableKey(node, evidence);
    case 'expired':
      return longerLifetime(node, evidence);
    default:
      return { fixes: [] };
  }
}
