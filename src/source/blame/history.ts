// Blame for a history that was not replayed as it was sent, and for a call that forked from it.
import { rankBy } from '../../core/base/rank';
import type { FlowStep } from '../flow/step';
import { STEPS, trace, traceOutline } from '../flow/trace';
import { trimsIn, windowAt } from '../prompt/windows';
import { isHistory } from '../prompt/messages';
import { usesOfConstant } from '../prompt/placeholders';
import { sinksOf } from '../prompt/sinks';
import { nodeAt } from '../prompt/sites';
import { callSitesOf } from '../semantic/call-graph';
import { iterablesAround } from '../syntax/control';
import { callOf, entriesOf, entryOf, isSlice, memberOf, returnsOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { hasWord, quote } from '../syntax/words';
import { serialises } from './origins';
import { blameAt, fromLint, seen, type BlamedPlace, type BlameContext } from './place';
import { requestsFor } from './requests';
import type { Match } from './search';
import { blameText, placesOfMatch, matchesFor } from './text';

const MAX_USES = 4;
const MAX_WRAPPERS = 2;
/** A `filter` or a comprehension that tests for thinking, reasoning or tool blocks. */
const FILTERS_BLOCKS = /^[^]{0,80}(\.filter\(|\bif\b)[^]{0,120}(thinking|reasoning|tool)/;

export function blameTrim(context: BlameContext): BlamedPlace[] {
  const message = (node: Node): string => `${quote(node)} drops the oldest messages.`;
  const atCut = (node: Node): BlamedPlace => blameAt(node, 'pattern', message(node));
  const flows = historiesFor(context, traceOutline);
  const windows = flows.flatMap(trimsIn).map(({ window }) => window.node);
  const cuts = flows
    .flat()
    .filter(({ node, rendered, path }) => !rendered && !path.length && dropsStart(node))
    .map(({ node }) => node);
  const passed = flows
    .flatMap((flow) => flow.slice(0, 1))
    .map(({ node }) => blameAt(node, 'request', 'The history is passed here.'));
  return [...fromLint(context, 'pattern'), ...[...windows, ...cuts, ...cutsOfHistories(context)].map(atCut), ...passed];
}

/**
 * Every cut of a list that is named like a history. The trace can lose the way to one in a framework, a queue or a
 * database.
 */
function cutsOfHistories({ workspace }: BlameContext): Node[] {
  const files = workspace.codeMatching(/(messages|history)\w*(\.slice\(|\[)/i);
  const nodes = files.flatMap(({ root }) => [...root.all('call'), ...root.all('index')]);
  return nodes.filter((node) => {
    if (windowAt(node)?.ofHistory) return true;
    const list = callOf(node)?.receiver ?? node.children[0];
    if (!list || !dropsStart(node) || !isHistory(list)) return false;
    // A start that follows the length moves as the history grows.
    const start = callOf(node)?.args[0] ?? node.child('subscript');
    return start !== undefined && /\blen\(|\.length\b/.test(start.text);
  });
}

function dropsStart(node: Node): boolean {
  if (node.kind === 'index') return isSlice(node) && /:\s*\]$/.test(node.text);
  const call = node.kind === 'call' ? callOf(node) : undefined;
  return call?.name === 'slice' && call.args.length === 1;
}

/** A reminder, a placeholder for old content or a fork's own prompt is found by its text, then by where that is used. */
export function blameAddedText(context: BlameContext): BlamedPlace[] {
  const { workspace, evidence } = context;
  const matches = matchesFor(context);
  const found = matches.flatMap((match) => placesOfText(context, match));
  const hasWords = hasWord((evidence.change?.before ?? '') + (evidence.change?.after ?? ''));
  const isRewrite = evidence.cause === 'history-rewritten';
  // A rule's site is a fair guess where there is no text to look for, or where the text is at least in the workspace.
  const mayGuess = isRewrite || !hasWords || evidence.layer === 'tools' || matches.length > 0;
  const linted = fromLint(context, 'lint-only').flatMap((place) => {
    const node = nodeAt(workspace, place.site);
    const match = node && matches.find(({ passage }) => passage.literal && shows(node, passage.literal));
    if (match) return [seen({ site: place.site, tier: match.tier })];
    return mayGuess ? [place] : [];
  });
  const writes = isRewrite ? [...rewrites(context), ...rewritesInLoops(context)] : [];
  const atWrites = writes.map((node) => blameAt(node, 'lint-only', 'This changes messages that were already sent.'));
  return [...linted, ...found.map(seen), ...atWrites];
}

function placesOfText(context: BlameContext, match: Match): BlamedPlace[] {
  const { literal } = match.passage;
  if (!literal || (match.between && context.evidence.cause === 'history-rewritten'))
    return placesOfMatch(context, match);
  const uses = finalUses(literal, 0).slice(0, MAX_USES);
  const site = { ...match.text, message: 'This text is in one request and not in the other.', related: [] };
  return [
    ...uses.map((use) => blameAt(use, match.tier, `${quote(use)} is the text that differs.`)),
    { site, tier: match.tier },
  ];
}

function shows(node: Node, literal: Node): boolean {
  const value = node.kind === 'assignment' ? node : (callOf(node)?.args[0] ?? node);
  return node.contains(literal) || trace(value, STEPS.withHelpers).some((step) => literal.contains(step.node));
}

/** Where a text is used, past the constants and small helpers that only wrap it. */
function finalUses(text: Node, depth: number): Node[] {
  const fn = text.closest('function');
  const isHelper = fn && returnsOf(fn).length === 1 && returnsOf(fn)[0]?.contains(text) && !text.closest('object');
  const uses = isHelper ? callSitesOf(fn).map(({ node }) => node) : usesOfConstant(text);
  return uses.slice(0, MAX_USES).flatMap((use) => {
    const further = depth < MAX_WRAPPERS && !use.closest('function') ? finalUses(use, depth + 1) : [];
    return further.length ? further : [use];
  });
}

/** Writes to the content of messages that are already in the history, and cuts of it. */
function rewrites(context: BlameContext): Node[] {
  const steps = historiesFor(context).flat();
  return steps.map(rewriteAt).filter((node) => node !== undefined);
}

function rewriteAt({ node, write, rendered }: FlowStep): Node | undefined {
  // `message.content = text`
  const isAssigned = write?.kind === 'insert' && write.node.kind === 'assignment';
  if (isAssigned && /content|output|result/.test(write.keys.at(-1) ?? '')) return write.node;
  // `{ ...message, content: text }`
  const isCopy = node.kind === 'object' && node.children[0]?.kind === 'spread';
  if (isCopy && entriesOf(node).some(({ key }) => key === 'content')) return node;
  const mayFilter = !rendered && (node.kind === 'call' || node.kind === 'comprehension');
  return mayFilter && FILTERS_BLOCKS.test(node.text) ? node : undefined;
}

/** Writes such as `message.content = …` in a loop over a history. The trace of the list does not meet them. */
function rewritesInLoops({ workspace }: BlameContext): Node[] {
  const files = workspace.codeMatching(/\b(content|output)\W{0,2} =/);
  const setsContent = (node: Node): boolean =>
    /^(content|output)$/.test(memberOf(node.children[0] ?? node)?.name ?? '');
  const isInHistoryLoop = (node: Node): boolean =>
    iterablesAround(node).some(({ list }) => [...list.all('name'), ...list.all('member')].some(isHistory));
  const assignments = files.flatMap(({ root }) => root.all('assignment'));
  return assignments.filter((node) => setsContent(node) && isInHistoryLoop(node));
}

/** Keys that moved: in text beside a label, in a tool's arguments when they are replayed, or in a schema. */
export function blameKeyOrder(context: BlameContext): BlamedPlace[] {
  const texts = context.evidence.change ? blameText(context) : [];
  if (context.evidence.layer !== 'messages') return texts;
  const files = context.workspace.codeMatching(/arguments\W+(JSON\.stringify|json\.dumps)/);
  const replayed = files
    .flatMap(({ root }) => root.all('call'))
    .filter((node) => serialises(node) && node.parent && entryOf(node.parent)?.key === 'arguments');
  const sent = historiesFor(context).flatMap((flow) => flow.map(({ node }) => node).filter(serialises));
  const message = (node: Node): string =>
    `${quote(node)} writes keys in the order they were added, which can differ from the first time.`;
  const ranked = rankBy([...replayed, ...sent], (node) => [replayed.includes(node), sent.includes(node)]);
  return [...texts, ...ranked.map((node) => blameAt(node, 'pattern', message(node)))];
}

/** The traces of the lists of messages that could have been sent, likeliest first. */
function historiesFor(context: BlameContext, follow = trace): FlowStep[][] {
  const passed = requestsFor(context).flatMap(({ messages }) => messages ?? []);
  const bodies = sinksOf(context.workspace, 'history').map(({ node }) => node);
  return [...passed, ...bodies].map((node) => follow(node));
}
