import type { Evidence } from '../../core/evidence';
import type { Remedies, Site } from '../site';
import type { Workspace } from '../semantic/workspace';
import { addBreakpoint } from './add-breakpoint';
import { allowedTools } from './allowed-tools';
import { deferTools } from './defer-tool';
import { longerLifetime } from './longer-ttl';
import { moveToReminder } from './reminder/move';
import { sortOnCopy } from './sort/sort';
import { nodeOf } from './trace/site';

/** The edits that cure a site or, where none is safe, what to do by hand. */
export function remedies(workspace: Workspace, site: Site, evidence?: Evidence): Remedies {
  const node = nodeOf(workspace, site);
  if (!node) return { fixes: [] };
  switch (site.cause) {
    case 'dynamic-value':
    case 'system-changed':
    case 'tool-edited':
      // Where blame found only fixed text, or a whole tool, there is no value to move.
      return (site.hole ?? site.cause === 'dynamic-value') && evidence?.layer !== 'params'
        ? moveToReminder(site, node)
        : { fixes: [] };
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
