// Blame for text that changed: the fixed text beside it leads to a hole, and the hole to where the value is born.
import { SIGNS_LINK } from '../flow/volatile';
import { trace, type Step } from '../flow/trace';
import { usesOfConstant } from '../prompt/placeholders';
import { siteOnFlow } from '../lint/report';
import type { Node } from '../syntax/node';
import { callOf } from '../syntax/shapes';
import { quote } from '../syntax/words';
import type { Workspace } from '../semantic/workspace';
import { candidateAt, fromLint, seen, type Candidate, type Inquiry } from './candidate';
import { fittingSlots, holdsLabel } from './fitting';
import { isPastFault, reachesPrefix } from './layer';
import { lookOf, originsIn } from './origins';
import { search, type Match } from './search';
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
  return [...matchesFor(inquiry).flatMap((match) => candidatesFor(inquiry, match).map(seen)), ...links, ...guesses];
}

/** Where several places hold the same label, one that is seen to reach the prompt comes first. */
export function matchesFor({ workspace, evidence }: Inquiry): Match[] {
  const found = evidence.change ? search(workspace, evidence.change) : [];
  // Another client's prompt can share a label with this code by chance, but not a sentence.
  const all = found.filter(({ length }) => !evidence.agent?.client || length >= MIN_FOREIGN_TEXT);
  const near = all.filter(({ score }) => score > all[0]!.score * 0.3);
  const moved = near.filter(({ passage }) => isPastFault(workspace, evidence, passage));
  const hasLabel = (match: Match): boolean => holdsLabel(match, evidence.change!);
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
  const isLabel = holdsLabel(match, inquiry.evidence.change!) && !/[.!?]$/.test(passage.pieces[between.from]!.text);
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
  const name = file.relativePath.split('/').at(-1)!;
  const files = file.workspace.files().filter((each) => each.grammar && !each.isTest && each.text.includes(name));
  return files.flatMap((each) => each.root.all('string').filter(({ text }) => text.slice(0, -1).endsWith(name)));
}

/** A storage SDK signs with the clock, and none of the link's text is in the program. */
function signedLinks(workspace: Workspace): Candidate[] {
  const files = workspace
    .files()
    .filter((file) => file.grammar && !file.isTest && /signed_?url|presigned/i.test(file.text));
  return files
    .flatMap((file) => file.root.all('call'))
    .filter((node) => SIGNS_LINK.test(callOf(node)?.name ?? '') && !node.symbols.callees(node).length)
    .map((node) => candidateAt(node, 2, `${quote(callOf(node)!.callee)} signs the link anew each time.`));
}
