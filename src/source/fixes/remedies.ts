import type { Evidence } from '../../core/model/evidence';
import { nodeOf } from '../prompt/sites';
import type { Workspace } from '../semantic/workspace';
import type { Remedies, Site, Span } from '../site';
import { addBreakpoint } from './add-breakpoint';
import { allowedTools } from './allowed-tools';
import { deferTools } from './defer-tool';
import { longerLifetime } from './longer-ttl';
import { moveToReminder } from './reminder/fix';
import { sortOnCopy } from './sort/sort';

/** The edits that cure a site or, where none is safe, what to do by hand. `call` is one that the user has pointed at. */
export function remedies(workspace: Workspace, site: Site, evidence?: Evidence, call?: Span): Remedies {
  if (site.cause === 'dynamic-value' || site.cause === 'system-changed' || site.cause === 'tool-edited') {
    return moveToReminder(workspace, site, evidence, call);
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
      return addBreakpoint(node, evidence);
    case 'expired':
      return longerLifetime(node, evidence);
    default:
      return { fixes: [] };
  }
}
