// Decides whether `lint --fix` applies a fix, and says why where it does not.
import type { Evidence } from '../../core/evidence';
import type { Fix, Remedies, Site } from '../site';
import type { Node } from '../syntax/node';
import { decode, HOLE } from '../syntax/strings';
import type { Workspace } from '../semantic/workspace';
import { markerAdvice } from './add-breakpoint';
import { childHolding } from '../edit/statements';
import type { Problem } from './problems';
import { remedies } from './remedies';
import { hasWords } from './reminder/wording';
import { sendingAround } from './trace/request';
import { nodeOf } from './trace/site';
import { feeds, strikesEachTurn, warningAbout } from './unstable-prefix';

export interface Observed {
  evidence: Evidence;
  turns?: number[];
}

export interface Survey {
  workspace: Workspace;
  problems: Problem<Observed>[];
  /** Why a file may not be edited, as the end of a sentence that starts with its name. */
  obstacleTo: (file: string) => string | undefined;
}

/** The remedies for a problem. A fix is only automatic if nothing speaks against it, and else the advice says what does. */
export function decide(problem: Problem<Observed>, survey: Survey): Remedies {
  const { workspace } = survey;
  const { site, finding } = problem;
  if (!site) return { fixes: [], advice: finding && markerAdvice(workspace, finding.evidence) };
  const { fixes, advice } = remedies(workspace, site, finding?.evidence);
  const fix = fixes.find(({ automatic }) => automatic) ?? fixes[0];
  if (!fix) return { fixes, advice };
  const reason =
    fileInTheWay(fix, survey) ??
    (fix.automatic ? (rivalPlace(fix, problem, workspace) ?? faultAhead(fix, problem, survey)) : choiceIn(fixes));
  if (!reason) return { fixes };
  return { fixes: fixes.map((each) => ({ ...each, automatic: false })), advice: advice ?? { reason } };
}

function fileInTheWay({ edits }: Fix, { workspace, obstacleTo }: Survey): string | undefined {
  const file = edits.find((edit) => obstacleTo(edit.file))?.file;
  return file && `${workspace.file(file)!.relativePath} ${obstacleTo(file)}`;
}

function choiceIn([fix, another]: Fix[]): string {
  if (fix!.id === 'sort') return 'The order rarely changes, so it costs little as it is.';
  if (fix!.id !== 'move-to-reminder') return `It is a trade-off. ${fix!.note}`;
  return another
    ? 'Several lists could be the history, and the choice is yours.'
    : 'The value rarely changes, so it costs little where it is.';
}

/** Blame also names the steps on a value's way and its neighbours in the text. Those leave nothing to choose. */
function rivalPlace(
  fix: Fix,
  { site, finding, others, isCertain }: Problem<Observed>,
  workspace: Workspace,
): string | undefined {
  // Sorting is harmless at any of the places that blame names. Moving text or adding a marker is not.
  if (isCertain || fix.id === 'sort') return undefined;
  const homeOf = (each: Site): unknown => {
    const { file, start, end } = each.hole ?? each;
    const source = workspace.file(file)!;
    return source.grammar ? childHolding(source.root, source.root.at(start, end)) : source;
  };
  const rival = others.find((other) => {
    const { fixes, advice } = remedies(workspace, other, finding?.evidence);
    if (fixes.length) return JSON.stringify(fixes[0]!.edits) !== JSON.stringify(fix.edits);
    return advice !== undefined && homeOf(other) !== homeOf(site!) && !writesValue(nodeOf(workspace, other)!, finding);
  });
  return (
    rival &&
    `The traffic also fits ${workspace.file(rival.file)!.relativePath}:${rival.line}, so check that this is the place.`
  );
}

/** Whether the words around a node are part of the value that changed, such as one line of a memory. */
function writesValue(node: Node, finding: Observed | undefined): boolean {
  const string = node.kind === 'string' ? node : node.closest('string');
  const pieces = string ? decode(string).text.split(HOLE).filter(hasWords) : [];
  const { before = '', after = '' } = finding?.evidence.change ?? {};
  return pieces.length > 0 && pieces.every((piece) => `${before}\n${after}`.includes(piece.trim()));
}

/** A fault that would keep a new marker from being read, and that no automatic fix removes. */
function faultAhead(fix: Fix, marker: Problem<Observed>, survey: Survey): string | undefined {
  if (fix.id !== 'add-breakpoint') return undefined;
  const request = sendingAround(nodeOf(survey.workspace, marker.site!)!)!;
  const fault = survey.problems.find((problem) => {
    const { site, finding } = problem;
    if (!(finding ? isFrequent(finding, marker.finding) : strikesEachTurn(site!))) return false;
    const isSameAgent = (site && feeds(site, request)) ?? shareTurns(finding, marker.finding);
    return isSameAgent && !decide(problem, survey).fixes.some(({ automatic }) => automatic);
  });
  return fault && warningAbout(fault.site, request);
}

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
