// Blame for text that changed: the fixed text beside it leads to a hole, and the hole to where the value is made.
import { rankBy } from '../../core/base/rank';
import { basename } from 'node:path';
import type { TextChange } from '../../core/model/evidence';
import type { FlowStep } from '../flow/step';
import { trace } from '../flow/trace';
import { SIGNS_LINK } from '../flow/volatile';
import { siteOnFlow } from '../lint/report';
import { usesOfConstant } from '../prompt/placeholders';
import { callsOwnCode } from '../semantic/call-graph';
import { workspaceOf, type Workspace } from '../semantic/workspace';
import type { Site } from '../site';
import { callOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { hasWord, quote } from '../syntax/words';
import { fittingSlots } from './fitting';
import { isPastFault, reachesPrefix } from './layer';
import { apparentKindOf, originsIn, type Origin } from './origins';
import type { SourcePassage } from './passages';
import { blameAt, fromLint, inTier, seen, type BlamedPlace, type BlameContext } from './place';
import type { Tier } from './tiers';
import { rankingTraits, search, type Match } from './search';
import { isData, renderingsOf, varyingHoles, wholeSection } from './section';
import type { Sender } from './sender';
import { slotsOf, type Slot } from './slots';
import { MIN_PART } from './sent-text';

const MIN_FOREIGN_TEXT = 30;
const MAX_MATCHES = 12;
const MAX_USES = 3;

export function blameText(context: BlameContext): BlamedPlace[] {
  const { workspace, evidence } = context;
  const { change } = evidence;
  if (!change) return fromLint(context, 'lint-only');
  const links = apparentKindOf(evidence) === 'link' ? signedLinks(workspace) : [];
  // With no words beside the value there is nothing to search for, and the rules are all there is to go by.
  const isBare = !hasWord(change.left + change.right) && evidence.layer === 'system';
  const guesses = isBare ? rankBy(fromLint(context, 'lint-only'), ({ site }) => [!site.hole]) : [];
  const found =
    evidence.layer === 'system' ? inSystemPrompt(context, change) : placesOfMatches(context, matchesFor(context));
  return [...links, ...found, ...guesses];
}

/**
 * Blame for a change in the system prompt. A literal that is only data, such as one task of a list, ranks below the
 * code that shows it.
 */
function inSystemPrompt(context: BlameContext, change: TextChange): BlamedPlace[] {
  const isSection = context.evidence.cause === 'system-changed';
  const isDatum = ({ passage: { literal, gaps } }: Match): boolean =>
    literal !== undefined && !gaps.length && isData(literal);
  const matches = matchesFor(context);
  const data = matches.filter((match) => isDatum(match) && (!match.between || isSection));
  const own = placesOfMatches(
    context,
    matches.filter((match) => !data.includes(match)),
  );
  const shown = data
    .map(({ passage }) => passage.literal)
    .filter((literal) => literal !== undefined)
    .flatMap(renderingsOf);
  const whole = isSection ? ofWholeSection(context, change) : [];
  const found = [...whole, ...own, ...shown.map(seen)];
  const guesses = isSection && !found.some(isConvincing) ? varyingHoles(context) : [];
  return [...found, ...guesses, ...inTier('doubtful', placesOfMatches(context, data))];
}

/** Text that is only nearby convinces where it leads to a hole. */
function isConvincing({ site, tier }: BlamedPlace): boolean {
  return tier === 'text-nearby' ? site.hole !== undefined : tier !== 'doubtful';
}

/** The holes right under the heading of the section that the change is in. */
function ofWholeSection(context: BlameContext, change: TextChange): BlamedPlace[] {
  const wider = { ...context, evidence: { ...context.evidence, change: wholeSection(change) } };
  const headed = matchesFor(wider).filter(({ left, right }) => left?.distance === 0 || right?.distance === 0);
  return placesOfMatches(wider, headed).filter(({ site }) => site.hole);
}

function placesOfMatches(context: BlameContext, matches: Match[]): BlamedPlace[] {
  return matches.flatMap((match) => placesOfMatch(context, match).map(seen));
}

/** Best first. Where several places hold the same label, one that is seen to reach the request comes first. */
export function matchesFor({ workspace, evidence, sender }: BlameContext): Match[] {
  if (!evidence.change) return [];
  const found = search(workspace, evidence.change)
    // Another client's prompt can share a label with this code by chance, but not a sentence.
    .filter(({ length }) => !evidence.agent?.client || length >= MIN_FOREIGN_TEXT)
    .filter((match) => !sender.isInOtherProgram(match.passage.file) && !isOtherWording(match, sender))
    .slice(0, MAX_MATCHES);
  const moved = found.filter(({ passage }) => isPastFault(workspace, evidence, passage));
  // Once the label is in a reminder, what stood around it in the prompt has nothing to do with the change.
  const hasLabelMoved = moved.some(({ left }) => left?.isBeside);
  const isBystander = ({ left, right }: Match): boolean =>
    hasLabelMoved && (left ?? right) !== undefined && !left?.isBeside;
  const matches = found.filter((match) => !moved.includes(match) && !isBystander(match));
  if (matches.length < 2) return matches;
  return rankBy(matches, (match) => {
    const { literal, file } = match.passage;
    const reachesCall = !literal || sender.reaches(literal);
    const reachesPrompt = !literal || reachesPrefix(workspace, evidence, literal);
    return [...rankingTraits(match), reachesCall, reachesPrompt, sender.distanceTo([file.path])];
  });
}

/** Whether a passage fits only by a sentence that it shares with the system prompt that was really sent. */
function isOtherWording({ passage, between, left }: Match, { openings }: Sender): boolean {
  if (!between || !left || left.isWhole) return false;
  const shared = passage.pieces[between.from]?.text.slice(-left.length).slice(0, MIN_PART) ?? '';
  const isSame = (opening: SourcePassage): boolean =>
    opening.file === passage.file && opening.literal === passage.literal;
  return !openings.some(isSame) && openings.some(({ pieces }) => pieces.some(({ text }) => text.includes(shared)));
}

export function placesOfMatch(context: BlameContext, match: Match): BlamedPlace[] {
  const { between, text, tier, passage } = match;
  const atText = (message: string): BlamedPlace => ({ site: { ...text, message, related: [] }, tier });
  if (!between) {
    const own = atText('This text is in one request and not in the other.');
    const uses = (passage.literal ? usesOfConstant(passage.literal) : mentionsOfFile(match))
      .slice(0, MAX_USES)
      .map((use) => blameAt(use, tier, `${quote(use)} brings in the text that changed.`));
    // A file that changes is data, so the code that reads it comes first.
    return passage.literal ? [own, ...uses] : [...uses, own];
  }
  const slots = fittingSlots(match, context.evidence);
  if (slots.length) return slots.flatMap((slot) => placesAtSlot(context, slot, tier));
  // A label is all there is to show when the code that adds its value is out of sight. A finished sentence is no label.
  const isLabel = match.left?.isBeside && !/[.!?]$/.test(passage.pieces[between.from]?.text ?? '');
  if (!isLabel || slotsOf(match).length) return [];
  return inTier(tier === 'doubtful' ? tier : 'text-nearby', [atText('The text that changed stands beside this.')]);
}

/** Where the value is made, then the hole, what is passed for it, and what else bears on it. */
function placesAtSlot(context: BlameContext, slot: Slot, tier: Tier): BlamedPlace[] {
  const { hole, value, isPlaceholder } = slot;
  if (!value) {
    return [{ site: { ...hole, hole, message: 'The text that changed fills this placeholder.', related: [] }, tier }];
  }
  const flow = trace(value);
  const origins = originsIn(flow, context.evidence);
  const sitesOf = (role: Origin['role']): BlamedPlace['site'][] =>
    origins.filter((origin) => origin.role === role).map((origin) => siteOfOrigin(context, slot, origin));
  const related = origins.slice(0, 1).map(({ node }) => ({ ...node.span, message: 'The value is born here.' }));
  const message = `The text that changed is filled in ${isPlaceholder ? 'here, from' : 'by'} ${quote(value)}.`;
  const entrances = isPlaceholder ? [hole, value.span] : [hole];
  const sites = [
    ...sitesOf('cause'),
    ...entrances.map((span) => ({ ...span, message, related })),
    ...sitesOf('source'),
    ...sitesOf('related'),
  ];
  const entrance = { hole, ...(isPlaceholder && { filler: value.span }) };
  // A hole that can only hold one fixed text is an unlikely place for a change.
  const ownTier = holdsOneFixedText(flow) ? 'doubtful' : tier;
  return sites.map((site) => ({ site: { ...site, ...entrance }, tier: ownTier }));
}

function siteOfOrigin(
  { evidence, suspects }: BlameContext,
  { hole, isPlaceholder }: Slot,
  { node, step }: Origin,
): Site {
  const message = `The text that changed comes from ${quote(node)}.`;
  const site = siteOnFlow(node, step, 'where it enters the text', {
    cause: evidence.cause,
    severity: 'warning',
    message,
  });
  const linted = suspects
    .filter(({ file, start, end }) => file === site.file && start === site.start && end === site.end)
    .find((each) => each.hole?.file === hole.file && each.hole.start === hole.start);
  if (linted) return { ...site, related: linted.related };
  if (!isPlaceholder) return site;
  return { ...site, related: [...site.related.slice(0, -1), { ...hole, message: 'It fills this placeholder.' }] };
}

function holdsOneFixedText(flow: FlowStep[]): boolean {
  const counts = new Map<FlowStep | undefined, number>();
  for (const { next } of flow) counts.set(next, (counts.get(next) ?? 0) + 1);
  const isFixed = (step: FlowStep): boolean =>
    step.node.kind === 'string' ||
    (/^(name|call|wrapper)$/.test(step.node.kind) && counts.get(step) === 1 && step.write?.kind !== 'parameter');
  return flow.every(isFixed) && !flow.some(({ path }) => path.length);
}

/** The strings that name a template or data file. */
function mentionsOfFile({ passage: { file } }: Match): Node[] {
  const name = basename(file.path);
  const files = workspaceOf(file)
    .files()
    .filter((each) => each.grammar && !each.isTest && each.text.includes(name));
  return files.flatMap((each) => each.root.all('string').filter(({ text }) => text.slice(0, -1).endsWith(name)));
}

/** The calls that sign a link. They are found by name, since none of the link's text is in the program. */
function signedLinks(workspace: Workspace): BlamedPlace[] {
  const files = workspace.codeMatching(/signed_?url|presigned/i);
  return files
    .flatMap((file) => file.root.all('call'))
    .flatMap((node) => callOf(node) ?? [])
    .filter(({ node, name }) => SIGNS_LINK.test(name) && !callsOwnCode(node))
    .map(({ node, callee }) => blameAt(node, 'text-on-both-sides', `${quote(callee)} signs the link anew each time.`));
}
