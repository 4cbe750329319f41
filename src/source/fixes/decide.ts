// Decides whether `lint --fix` applies a fix, and says why where it does not.
import { once } from '../../core/base/memoise';
import { relative } from 'node:path';
import type { Evidence } from '../../core/model/evidence';
import { obstacleTo } from '../edit/obstacle';
import { ingredientsOf } from '../flow/values';
import { isSectionBody } from '../prompt/holes';
import { requestAround } from '../prompt/requests';
import { nodeAt, nodeOf } from '../prompt/sites';
import type { Workspace } from '../semantic/workspace';
import type { Fix, Remedies, Site, Span } from '../site';
import type { Node } from '../syntax/tree';
import { decode, HOLE } from '../syntax/strings';
import { keyOf, type Problem } from './problems';
import { remedies } from './remedies';
import { hasWords } from './reminder/wording';
import { faultsOf, feeds, warningAbout } from './unstable-prefix';

export interface Observed {
  evidence: Evidence;
  turns?: number[];
}

export interface Survey {
  workspace: Workspace;
  problems: Problem<Observed>[];
}

/** The remedies for a problem. Each fix has a doubt unless nothing speaks against applying it unseen. */
export function decide(problem: Problem<Observed>, survey: Survey, call?: Span): Remedies {
  const { site, finding } = problem;
  if (!site) return { fixes: [] };
  const found = remedies(survey.workspace, site, finding?.evidence, call);
  const doubtAbout = (fix: Fix): string | undefined =>
    fileInTheWay(fix, site, survey) ??
    fix.doubt ??
    rivalPlace(fix, site, problem, survey.workspace) ??
    faultAhead(fix, site, problem, survey);
  return { ...found, fixes: found.fixes.map((fix) => ({ ...fix, doubt: doubtAbout(fix) })) };
}

function fileInTheWay({ edits }: Fix, site: Site, { workspace }: Survey): string | undefined {
  const file = edits.find((edit) => obstacleTo(edit.file))?.file;
  return file && `${workspace.file(file)?.relativePath ?? relative(`${site.file}/..`, file)} ${obstacleTo(file)}`;
}

/** Blame also names the steps on a value's way and its neighbours in the text. Those leave nothing to choose. */
function rivalPlace(fix: Fix, site: Site, problem: Problem<Observed>, workspace: Workspace): string | undefined {
  const { finding, others, isCertain } = problem;
  // Sorting is harmless at any of the places that blame names. Moving text or adding a marker is not.
  if (isCertain || fix.id === 'sort') return undefined;
  const homeOf = (each: Site): unknown => {
    const { file, start } = each.hole ?? each;
    const source = workspace.file(file);
    return source?.grammar ? source.root.children.find(({ end }) => start < end) : source;
  };
  const rival = others.find((other) => {
    const isPlace = other.hole !== undefined || fix.id !== 'move-to-reminder';
    if (!isPlace || writesValue(nodeOf(workspace, other), finding)) return false;
    if (fix.id === 'move-to-reminder' && isOnSameWay(workspace, site, other)) return false;
    const [theirs] = remedies(workspace, other, finding?.evidence).fixes;
    if (theirs && JSON.stringify(theirs.edits) === JSON.stringify(fix.edits)) return false;
    if (homeOf(other) !== homeOf(site)) return other.hole !== undefined || theirs !== undefined;
    return fix.id !== 'move-to-reminder' && theirs !== undefined;
  });
  const place = rival && `${workspace.file(rival.file)?.relativePath}:${rival.line}`;
  return place && `The traffic also fits ${place}, so check that this is the place.`;
}

/** Whether the text of one site becomes part of the other's. */
function isOnSameWay(workspace: Workspace, a: Site, b: Site): boolean {
  const [one, other] = [a, b].map((site) => nodeAt(workspace, site.hole ?? site));
  const isIn = (part: Node, whole: Node): boolean =>
    ingredientsOf(whole).some((node) => node === part || (node.kind === 'string' && node === part.parent));
  if (!one || !other) return false;
  return isSectionBody(other) || isIn(one, other) || isIn(other, one);
}

/** Whether the words around a node are part of the value that changed, such as one line of a memory. */
function writesValue(node: Node | undefined, finding: Observed | undefined): boolean {
  const string = node?.kind === 'string' ? node : node?.closest('string');
  const pieces = string ? decode(string).text.split(HOLE).filter(hasWords) : [];
  const { before = '', after = '' } = finding?.evidence.change ?? {};
  return pieces.length > 0 && pieces.every((piece) => `${before}\n${after}`.includes(piece.trim()));
}

/** A fault that would keep a new marker from being read, and that no automatic fix removes. */
function faultAhead(fix: Fix, at: Site, marker: Problem<Observed>, survey: Survey): string | undefined {
  const node = fix.id === 'add-breakpoint' ? nodeOf(survey.workspace, at) : undefined;
  const request = node && requestAround(node);
  if (!request) return undefined;
  const isAhead = ({ site, finding }: Problem<Observed>): boolean =>
    !finding ||
    (((site && feeds(site, request)) ?? shareTurns(finding, marker.finding)) && isFrequent(finding, marker.finding));
  const byKey = problemsByKey(survey.problems);
  const fault = ['', ...faultsOf(request).map(keyOf)]
    .flatMap((key) => byKey.get(key) ?? [])
    .find((each) => isAhead(each) && decide(each, survey).fixes.every(({ doubt }) => doubt));
  return fault && warningAbout(fault.site, request);
}

/** Those that only lint sees by their place, and those of the traffic under the empty key. */
const problemsByKey = once((problems: Problem<Observed>[]) => {
  const byKey = new Map<string, Problem<Observed>[]>();
  for (const problem of problems) {
    const key = problem.finding === undefined ? keyOf(problem.site) : '';
    if (!byKey.get(key)?.push(problem)) byKey.set(key, [problem]);
  }
  return byKey;
});

/** With a tool loop, a fault that strikes on each of the user's turns shows in only some of the requests. */
function isFrequent({ evidence, turns = [] }: Observed, marker: Observed | undefined): boolean {
  const changesPrefix =
    /^(system|tools)$/.test(evidence.layer ?? '') &&
    /^(dynamic-value|system-changed|key-order|lines-reordered|tools?-.*)$/.test(evidence.cause);
  return changesPrefix && turns.length >= (marker?.turns?.length ?? 0) / 3;
}

function shareTurns(a: Observed | undefined, b: Observed | undefined): boolean {
  const turns = new Set(b?.turns);
  return a?.turns?.some((turn) => turns.has(turn)) ?? false;
}
