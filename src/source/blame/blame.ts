import { rankBy } from '../../core/base/rank';
import { isTrimmedByEngine, type CauseId, type Evidence } from '../../core/model/evidence';
import { keyOf, suspects } from '../lint/lint';
import { isMovedToReminder } from '../prompt/moved-text';
import { nodeAt } from '../prompt/sites';
import type { Workspace } from '../semantic/workspace';
import type { Site } from '../site';
import { blameAddedText, blameKeyOrder, blameTrim } from './history';
import { blameMarker } from './markers';
import { blameParameter } from './parameters';
import type { BlamedPlace, BlameContext } from './place';
import { TIERS, type Tier } from './tiers';
import { Sender } from './sender';
import { blameText } from './text';
import { blameEditedTool, blameToolOrder, blameToolSet } from './tools';

const METHODS: Record<CauseId, (context: BlameContext) => BlamedPlace[]> = {
  'dynamic-value': blameText,
  'system-changed': blameText,
  'lines-reordered': blameText,
  'key-order': (context) => (context.evidence.layer === 'tools' ? blameEditedTool(context) : blameKeyOrder(context)),
  'tool-set-changed': blameToolSet,
  'tools-reordered': blameToolOrder,
  'tool-edited': blameEditedTool,
  'history-trimmed': (context) => (isTrimmedByEngine(context.evidence) ? blameParameter(context) : blameTrim(context)),
  evicted: () => [],
  'template-rewrote': () => [],
  'history-rewritten': blameAddedText,
  'reminder-dropped': blameAddedText,
  'unsafe-fork': blameAddedText,
  'model-changed': blameParameter,
  'params-changed': blameParameter,
  'cache-key-changed': blameParameter,
  expired: blameMarker,
  'caching-off': blameParameter,
  'system-hoisted': () => [],
  'unread-write': blameMarker,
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
/** These are named only where nothing ranks higher. */
const LAST_RESORTS: Tier[] = ['text-nearby', 'lint-only', 'doubtful'];

/** The lines that caused a fault seen in traffic, likeliest first. Empty when its text is not in the workspace. */
export function blame(workspace: Workspace, evidence: Evidence): Site[] {
  const { cause } = evidence;
  const sender = new Sender(workspace, evidence);
  const context = { workspace, evidence, sender, suspects: suspects(workspace).filter((site) => site.cause === cause) };
  const places = rank(context, METHODS[cause](context));
  const [best] = places;
  const layer = evidence.layer === 'params' ? undefined : (evidence.layer ?? undefined);
  if (!best || (layer !== 'messages' && isMovedToReminder(workspace, best.site))) return [];
  const sites = new Map<string, Site>();
  for (const { site: found, tier } of places) {
    if (sites.size === MAX_SITES) break;
    if (tier !== best.tier && LAST_RESORTS.includes(tier)) continue;
    const site: Site = { ...found, cause, layer, severity: 'warning' };
    if (!sites.has(keyOf(site))) sites.set(keyOf(site), site);
  }
  // A second place on a line that is already named must not push another line down.
  const ranked = [...sites.values()];
  const isNewLine = (site: Site): boolean =>
    ranked.find(({ file, line }) => file === site.file && line === site.line) === site;
  return [...ranked.filter(isNewLine), ...ranked.filter((site) => !isNewLine(site))];
}

function rank(context: BlameContext, places: BlamedPlace[]): BlamedPlace[] {
  const { workspace, sender } = context;
  const possible = places.filter((place) => mayBelongToSender(context, place));
  // By tier, then by whether it reaches the request that was sent, then by how near it is to the sender's files.
  return rankBy(possible, ({ site, tier, isSeen }) => {
    // Text and requests have been ranked by the method that found them, so they tie here and keep their order.
    if (isSeen || tier === 'request') return [TIERS.indexOf(tier), true, 0];
    const node = nodeAt(workspace, site);
    const files = [site, ...site.related].map(({ file }) => file);
    return [TIERS.indexOf(tier), node !== undefined && sender.reaches(node), sender.distanceTo(files)];
  });
}

function mayBelongToSender({ workspace, sender }: BlameContext, { site, isSeen }: BlamedPlace): boolean {
  // A guess from a pattern alone is worth nothing in code that did not send the request.
  if (!isSeen && !sender.isHere) return false;
  // A value may be made in a file that all agents share. Where it enters the text tells whose it is.
  const entrance = site.filler ?? site.hole ?? site;
  const file = workspace.file(entrance.file);
  return file !== undefined && !sender.isOfAnotherAgent(file, nodeAt(workspace, entrance));
}
