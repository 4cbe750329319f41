// Blame for a history that was not replayed as it was sent, and for a call that forked from it.
import { rankBy } from '../../core/base/rank';
import type { FlowStep } from '../flow/step';
import { trace, traceOutline } from '../flow/trace';
import { trimsIn, windowAt } from '../prompt/windows';
import { isHistory } from '../prompt/messages';
import { usesOfConstant } from '../prompt/placeholders';
import { sinksOf } from '../prompt/sinks';
import { nodeAt } from '../prompt/sites';
import { symbolsOf } from '../semantic/symbols';
import { iterablesAround } from '../syntax/control';
import { callOf, entryOf, memberOf, returnsOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { quote } from '../syntax/words';
import { candidateAt, fromLint, seen, type BlamedPlace, type Inquiry } from './candidate';
import { serialises } from './origins';
import { requestsFor } from './requests';
import type { Match } from './search';
import { blameText, candidatesFor, matchesFor } from './text';

export function blameTrim(inquiry: Inquiry): BlamedPlace[] {
  const message = (node: Node): string => `${quote(node)} drops the oldest messages.`;
  const atCut = (node: Node): BlamedPlace => candidateAt(node, 'pattern', message(node));
  const flows = historiesFor(inquiry, traceOutline);
  const windows = flows.flatMap(trimsIn).map(({ window }) => window.node);
  const cuts = flows
    .flat()
    .filter(({ node, rendered, path }) => !rendered && !path.length && dropsStart(node))
    .map(({ node }) => node);
  const passed = flows
    .flatMap((flow) => flow.slice(0, 1))
    .map(({ node }) => candidateAt(node, 'request', 'The history is passed here.'));
  return [...fromLint(inquiry, 'pattern'), ...[...windows, ...cuts, ...cutsOfHistories(inquiry)].map(atCut), ...passed];
}

/** The way from a window to the request can be lost in a decorator, a framework, a queue or a database. */
function cutsOfHistories({ workspace }: Inquiry): Node[] {
  const files = workspace
    .files()
    .filter((file) => file.grammar && !file.isTest && /(messages|history)\w*(\.slice\(|\[)/i.test(file.text));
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
  if (node.kind === 'index') return node.child('subscript')?.type === 'slice' && /:\s*\]$/.test(node.text);
  const call = node.kind === 'call' ? callOf(node) : undefined;
  return call?.name === 'slice' && call.args.length === 1;
}

/** A reminder, a placeholder for old content or a fork's own prompt is found by its text, then by where that is used. */
export function blameAddedText(inquiry: Inquiry): BlamedPlace[] {
  const { workspace, evidence } = inquiry;
  const matches = matchesFor(inquiry);
  const found = matches.flatMap((match) => candidatesOfText(inquiry, match));
  const hasWords = /\p{L}{3}/u.test((evidence.change?.before ?? '') + (evidence.change?.after ?? ''));
  const isRewrite = evidence.cause === 'history-rewritten';
  // A rule's site is a fair guess where there is no text to look for, or where the text is at least in the workspace.
  const mayGuess = isRewrite || !hasWords || evidence.layer === 'tools' || matches.length > 0;
  const linted = fromLint(inquiry, 'lint-only').flatMap((candidate) => {
    const node = nodeAt(workspace, candidate.site);
    const match = node && matches.find(({ passage }) => passage.literal && shows(node, passage.literal));
    if (match) return [seen({ site: candidate.site, tier: match.tier })];
    return mayGuess ? [candidate] : [];
  });
  return [...linted, ...found.map(seen), ...(isRewrite ? [...rewrites(inquiry), ...rewritesInLoops(inquiry)] : [])];
}

function candidatesOfText(inquiry: Inquiry, match: Match): BlamedPlace[] {
  const { literal } = match.passage;
  if (!literal || (match.between && inquiry.evidence.cause === 'history-rewritten'))
    return candidatesFor(inquiry, match);
  const uses = finalUses(literal, 0).slice(0, 4);
  const site = { ...match.text, message: 'This text is in one request and not in the other.', related: [] };
  return [
    ...uses.map((use) => candidateAt(use, match.tier, `${quote(use)} is the text that differs.`)),
    { site, tier: match.tier },
  ];
}

function shows(node: Node, literal: Node): boolean {
  const value = node.kind === 'assignment' ? node : (callOf(node)?.args[0] ?? node);
  return node.contains(literal) || trace(value, 300).some((step) => literal.contains(step.node));
}

/** Where a text is used, past the constants and small helpers that only wrap it. */
function finalUses(text: Node, depth: number): Node[] {
  const fn = text.closest('function');
  const isHelper = fn && returnsOf(fn).length === 1 && returnsOf(fn)[0]?.contains(text) && !text.closest('object');
  const uses = isHelper
    ? symbolsOf(fn)
        .callSites(fn)
        .map(({ node }) => node)
    : usesOfConstant(text);
  return uses.slice(0, 4).flatMap((use) => {
    const further = depth < 2 && !use.closest('function') ? finalUses(use, depth + 1) : [];
    return further.length ? further : [use];
  });
}

/** Writes to the content of messages that are already in the history, and cuts of it. */
function rewrites(inquiry: Inquiry): BlamedPlace[] {
  return historiesFor(inquiry).flatMap((flow) =>
    flow.flatMap(({ node, write, rendered }) => {
      const overwrites =
        write?.kind === 'insert' &&
        write.node.kind === 'assignment' &&
        /content|output|result/.test(write.keys.at(-1) ?? '');
      const copies =
        node.kind === 'object' &&
        node.children[0]?.kind === 'spread' &&
        node.children.some((child) => entryOf(child)?.key === 'content');
      const filters =
        !rendered &&
        /^[^]{0,80}(\.filter\(|\bif\b)[^]{0,120}(thinking|reasoning|tool)/.test(
          node.kind === 'call' || node.kind === 'comprehension' ? node.text : '',
        );
      if (!overwrites && !copies && !filters) return [];
      return [
        candidateAt(overwrites ? write.node : node, 'lint-only', 'This changes messages that were already sent.'),
      ];
    }),
  );
}

/** A write through a loop variable is no write to the list, so no trace of the list meets it. */
function rewritesInLoops({ workspace }: Inquiry): BlamedPlace[] {
  const files = workspace
    .files()
    .filter((file) => file.grammar && !file.isTest && /\b(content|output)\W{0,2} =/.test(file.text));
  const isInHistory = ({ list }: { list: Node }): boolean =>
    list.all('name').concat(list.all('member')).some(isHistory);
  return files
    .flatMap(({ root }) => root.all('assignment'))
    .filter(
      (node) =>
        /^(content|output)$/.test(memberOf(node.children[0] ?? node)?.name ?? '') &&
        iterablesAround(node).some(isInHistory),
    )
    .map((node) => candidateAt(node, 'lint-only', 'This changes messages that were already sent.'));
}

/** Keys that moved: in text beside a label, in a tool's arguments when they are replayed, or in a schema. */
export function blameKeyOrder(inquiry: Inquiry): BlamedPlace[] {
  const texts = inquiry.evidence.change ? blameText(inquiry) : [];
  if (inquiry.evidence.layer !== 'messages') return texts;
  const files = inquiry.workspace
    .files()
    .filter((file) => file.grammar && !file.isTest && /arguments\W+(JSON\.stringify|json\.dumps)/.test(file.text));
  const replayed = files
    .flatMap(({ root }) => root.all('call'))
    .filter((node) => serialises(node) && node.parent && entryOf(node.parent)?.key === 'arguments');
  const sent = historiesFor(inquiry).flatMap((flow) => flow.map(({ node }) => node).filter(serialises));
  const message = (node: Node): string =>
    `${quote(node)} writes keys in the order they were added, which can differ from the first time.`;
  const ranked = rankBy([...replayed, ...sent], (node) => [replayed.includes(node), sent.includes(node)]);
  return [...texts, ...ranked.map((node) => candidateAt(node, 'pattern', message(node)))];
}

/** The traces of the lists of messages that could have been sent, likeliest first. */
function historiesFor(inquiry: Inquiry, follow = trace): FlowStep[][] {
  const passed = requestsFor(inquiry).flatMap(({ messages }) => messages ?? []);
  const bodies = sinksOf(inquiry.workspace, 'history').map(({ node }) => node);
  return [...passed, ...bodies].map((node) => follow(node));
}
