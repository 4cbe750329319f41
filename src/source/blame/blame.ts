import type { CauseId, Evidence } from '../../core/model/evidence';
import { keyOf, suspects } from '../lint/lint';
import { isLifted } from '../prompt/lifted';
import type { Workspace } from '../semantic/workspace';
import type { Site } from '../site';
import type { Candidate, Inquiry } from './candidate';
import { blameAddedText, blameKeyOrder, blameTrim } from './history';
import { blameMarker } from './markers';
import { blameParameter } from './parameters';
import { senderOf, weigh } from './sender';
import { blameText } from './text';
import { blameTools } from './tools';

const METHODS: Record<CauseId, (inquiry: Inquiry) => Candidate[]> = {
  'dynamic-value': blameText,
  'system-changed': blameText,
  'lines-reordered': blameText,
  'key-order': (inquiry) => (inquiry.evidence.layer === 'tools' ? blameTools(inquiry) : blameKeyOrder(inquiry)),
  'tool-set-changed': blameTools,
  'tools-reordered': blameTools,
  'tool-edited': blameTools,
  'history-trimmed': blameTrim,
  'history-rewritten': blameAddedText,
  'reminder-dropped': blameAddedText,
  'unsafe-fork': blameAddedText,
  'model-changed': blameParameter,
  'params-changed': blameParameter,
  'cache-key-changed': blameParameter,
  expired: blameMarker,
  'caching-off': blameParameter,
  'no-breakpoint': blameMarker,
  'breakpoint-misplaced': blameMarker,
  'below-minimum': blameMarker,
  'lookback-exceeded': blameMarker,
  'concurrent-write': blameMarker,
  'reply-altered': () => [],
  'route-changed': () => [],
  'breakpoint-invalid': blameMarker,
  unexplained: () => [],
};
const MAX_SITES = 8;
/** A candidate with less than this share of the best one's score is noise. */
const MIN_SHARE = 0.3;

/** The lines that caused a fault seen in traffic, likeliest first. Empty when its text is not in the workspace. */
export function blame(workspace: Workspace, evidence: Evidence): Site[] {
  const { cause } = evidence;
  const sender = senderOf(workspace, evidence);
  const inquiry = { workspace, evidence, sender, suspects: suspects(workspace).filter((site) => site.cause === cause) };
  const candidates = METHODS[cause](inquiry)
    .map((candidate) => ({ site: candidate.site, score: weigh(candidate, sender) }))
    .sort((a, b) => b.score - a.score);
  const [best] = candidates;
  const layer = evidence.layer === 'params' ? undefined : (evidence.layer ?? undefined);
  if (!best || (layer !== 'messages' && isLifted(workspace, best.site))) return [];
  const sites = new Map<string, Site>();
  for (const { site: found, score } of candidates) {
    if (!score || score < best.score * MIN_SHARE || sites.size === MAX_SITES) break;
    const site: Site = { ...found, cause, layer, severity: 'warning' };
    if (!sites.has(keyOf(site))) sites.set(keyOf(site), site);
  }
  // A second place on a line that is already named must not push another line down.
  const ranked = [...sites.values()];
  const isNewLine = (site: Site): boolean =>
    ranked.find(({ file, line }) => file === site.file && line === site.line) === site;
  return [...ranked.filter(isNewLine), ...ranked.filter((site) => !isNewLine(site))];
}
