// Blame for text that changed: the fixed text beside it leads to a hole, and the hole to where the value is born.
import { basename } from 'node:path';
import type { TextChange } from '../../core/model/evidence';
import type { Step } from '../flow/step';
import { trace } from '../flow/trace';
import { SIGNS_LINK } from '../flow/volatile';
import { siteOnFlow } from '../lint/report';
import { usesOfConstant } from '../prompt/placeholders';
import { promptsWith } from '../prompt/routes';
import { nodeAt } from '../prompt/sites';
import { symbolsOf } from '../semantic/symbols';
import { workspaceOf, type Workspace } from '../semantic/workspace';
import { callOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { quote } from '../syntax/words';
import { candidateAt, fromLint, seen, type Candidate, type Inquiry } from './candidate';
import { fittingSlots, holdsLabel } from './fitting';
import { isPastFault, reachesPrefix } from './layer';
import { lookOf, originsIn } from './origins';
import { search, type Match } from './search';
import { isData, renderingsOf, varyingHoles, wholeSection } from './section';
import { slotsOf, type Slot } from './slots';

const MIN_FOREIGN_TEXT = 30;

export function blameText(inquiry: Inquiry): Candidate[] {
  const { workspace, evidence } = inquiry;
  const { change } = evidence;
  if (!change) return fromLint(inquiry, () => 1);
  const links = lookOf(evidence) === 'link' ? signedLinks(workspace) : [];
  // With no words beside the value there is nothing to search for, and the rules are all there is to go by.
  const isBare = !/\p{L}{3}/u.test(change.left + change.right) && evidence.layer === 'system';
  const guesses = isBare ? fromLint(inquiry, ({ hole }) => (hole ? 0.1 : 0.15)) : [];
  const found = evidence.layer === 'system' ? inSystemPrompt(inquiry, change) : written(inquiry, matchesFor(inquiry));
  return [...found, ...links, ...guesses];
}

/** Data that a prompt shows is not to blame. The code that shows it is. */
function inSystemPrompt(inquiry: Inquiry, change: TextChange): Candidate[] {
  const { evidence } = inquiry;
  const isDatum = ({ passage: { literal, gaps } }: Match): boolean =>
    literal !== undefined && !gaps.length && isData(literal);
  const matches = matchesFor(inquiry);
  const data = matches.filter((match) => isDatum(match) && (!match.between || evidence.cause === 'system-changed'));
  const own = written(
    inquiry,
    matches.filter((match) => !data.includes(match)),
  );
  const shown = data.flatMap(({ passage: { literal }, score }) => (literal ? renderingsOf(literal, 0.5 * score) : []));

  const section = evidence.cause === 'system-changed' ? wholeSection(change) : undefined;
  const wider = { ...inquiry, evidence: { ...evidence, change: section } };
  const headed = matchesFor(wider).filter(({ left, right }) => left?.distance === 0 || right?.distance === 0);
  const whole = written(wider, headed).filter(({ site }) => site.hole);
  // Code that only makes one line of a section is less the place than the code that writes the section.
  const isPart = ({ site }: Candidate): boolean => whole.length > 0 && !isInPrompt(inquiry.workspace, site);
  const found = [...own.map((each) => (isPart(each) ? scaled(each, 0.4) : each)), ...whole, ...shown.map(seen)];
  const isPlaced = found.some(({ site, score }) => site.hole && score > 0.1);
  const guesses =
    isPlaced || evidence.cause !== 'system-changed' || own.some(({ score }) => score > 0.5)
      ? []
      : varyingHoles(inquiry, 0.2);
  return [...found, ...guesses, ...written(inquiry, data).map((each) => scaled(each, 0.1))];
}

function written(inquiry: Inquiry, matches: Match[]): Candidate[] {
  return matches.flatMap((match) => candidatesFor(inquiry, match).map(seen));
}

function scaled(candidate: Candidate, factor: number): Candidate {
  return { ...candidate, score: candidate.score * factor };
}

/** Whether a site is in a template, or is seen to reach the prompt as its own wording. */
function isInPrompt(workspace: Workspace, site: Candidate['site']): boolean {
  const node = nodeAt(workspace, site.hole ?? site);
  const literal = node?.kind === 'string' ? node : node?.closest('string');
  return node ? promptsWith(literal ?? node).length > 0 && !(literal && isData(literal)) : site.hole !== undefined;
}

/** Where several places hold the same label, one that is seen to reach the prompt comes first. */
export function matchesFor({ workspace, evidence }: Inquiry): Match[] {
  const { change } = evidence;
  if (!change) return [];
  const found = search(workspace, change);
  // Another client's prompt can share a label with this code by chance, but not a sentence.
  const all = found.filter(({ length }) => !evidence.agent?.client || length >= MIN_FOREIGN_TEXT);
  const near = all.filter(({ score }) => score > (all[0]?.score ?? 0) * 0.15);
  const moved = near.filter(({ passage }) => isPastFault(workspace, evidence, passage));
  const hasLabel = (match: Match): boolean => holdsLabel(match, change);
  // Once the label is in a reminder, what stood around it in the prompt has nothing to do with the change.
  const isBystander = (match: Match): boolean =>
    moved.some(hasLabel) && !!(match.left ?? match.right) && !hasLabel(match);
  const matches = near.filter((match) => !moved.includes(match) && !isBystander(match));
  const files = new Set(matches.map(({ passage }) => passage.literal ?? passage.file));
  if (files.size < 2 || evidence.layer === 'messages') return matches;
  return matches.map((match) => {
    const { literal } = match.passage;
    return !literal || reachesPrefix(workspace, evidence, literal) ? { ...match, score: match.score * 1.3 } : match;
  });
}

export function candidatesFor(inquiry: Inquiry, match: Match): Candidate[] {
  const { between, text, score, passage } = match;
  const atText = (weight: number, message: string): Candidate => ({
    site: { ...text, message, related: [] },
    score: score * weight,
  });
  if (!between) {
    const uses = passage.literal ? usesOfConstant(passage.literal) : mentionsOfFile(match);
    const message = 'This text is in one request and not in the other.';
    return [
      atText(1, message),
      ...uses
        .slice(0, 3)
        .map((use) =>
          candidateAt(use, score * (passage.literal ? 0.9 : 1.05), `${quote(use)} brings in the text that changed.`),
        ),
    ];
  }
  const slots = fittingSlots(match, inquiry.evidence);
  if (slots.length) return slots.flatMap((slot, index) => candidatesAt(inquiry, slot, score * (1 - index / 50)));
  // A label is all there is to show when the code that adds its value is out of sight. A finished sentence is no label.
  const { change } = inquiry.evidence;
  const isLabel = change && holdsLabel(match, change) && !/[.!?]$/.test(passage.pieces[between.from]?.text ?? '');
  return isLabel && !slotsOf(match).length ? [atText(0.6, 'The text that changed stands beside this.')] : [];
}

function candidatesAt(
  { evidence, suspects }: Inquiry,
  { hole, value, isPlaceholder }: Slot,
  score: number,
): Candidate[] {
  const entrance = { hole, ...(isPlaceholder && value && { filler: value.span }) };
  if (!value)
    return [
      {
        site: { ...hole, ...entrance, message: 'The text that changed fills this placeholder.', related: [] },
        score: score * 0.9,
      },
    ];
  const flow = trace(value);
  const origins = originsIn(flow, evidence);
  // A hole that can only hold one fixed text is an unlikely place for a change.
  if (isConstant(flow)) score *= 0.3;
  const born = origins.map(({ node, step, weight }): Candidate => {
    const verdict = {
      cause: evidence.cause,
      severity: 'warning',
      message: `The text that changed comes from ${quote(node)}.`,
    } as const;
    const own = siteOnFlow(node, step, 'where it enters the text', verdict);
    const { file, start, end } = own;
    const same = suspects.filter((site) => site.file === file && site.start === start && site.end === end);
    const known = same.find((site) => site.hole?.file === hole.file && site.hole.start === hole.start);
    const related = isPlaceholder
      ? [...own.related.slice(0, -1), { ...hole, message: 'It fills this placeholder.' }]
      : own.related;
    return {
      site: { ...own, related: known?.related ?? related, ...entrance },
      score: score * weight * (known ? 1.1 : 1),
    };
  });
  const related = born
    .slice(0, 1)
    .map(({ site: { file, start, end, line } }) => ({ file, start, end, line, message: 'The value is born here.' }));
  const weight = origins.some((origin) => origin.weight > 1) ? 1.15 : 1;
  const message = `The text that changed is filled in ${isPlaceholder ? 'here, from' : 'by'} ${quote(value)}.`;
  const filled = isPlaceholder ? [{ site: { ...value.span, ...entrance, message, related }, score: score * 0.97 }] : [];
  return [...born, { site: { ...hole, ...entrance, message, related }, score: score * weight }, ...filled];
}

function isConstant(flow: Step[]): boolean {
  const counts = new Map<Step | undefined, number>();
  for (const { next } of flow) counts.set(next, (counts.get(next) ?? 0) + 1);
  const isFixed = (step: Step): boolean =>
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

/** A storage SDK signs with the clock, and none of the link's text is in the program. */
function signedLinks(workspace: Workspace): Candidate[] {
  const files = workspace
    .files()
    .filter((file) => file.grammar && !file.isTest && /signed_?url|presigned/i.test(file.text));
  return files
    .flatMap((file) => file.root.all('call'))
    .flatMap((node) => callOf(node) ?? [])
    .filter(({ node, name }) => SIGNS_LINK.test(name) && !symbolsOf(node).callees(node).length)
    .map(({ node, callee }) => candidateAt(node, 2, `${quote(callee)} signs the link anew each time.`));
}
