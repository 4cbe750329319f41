// Blame for a history that was not replayed as it was sent, and for a call that forked from it.
import type { Step } from '../flow/step';
import { trace, traceOutline } from '../flow/trace';
import { trimsIn, windowAt } from '../lint/rules/history-trimmed';
import { isHistory } from '../prompt/messages';
import { usesOfConstant } from '../prompt/placeholders';
import { sinksOf } from '../prompt/sinks';
import { nodeAt } from '../prompt/sites';
import { symbolsOf } from '../semantic/symbols';
import { iterablesAround } from '../syntax/control';
import { callOf, entryOf, memberOf, returnsOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { quote } from '../syntax/words';
import { candidateAt, fromLint, seen, type Candidate, type Inquiry } from './candidate';
import { serialises } from './origins';
import { requestsFor } from './requests';
import type { Match } from './search';
import { blameText, candidatesFor, matchesFor } from './text';

export function blameTrim(inquiry: Inquiry): Candidate[] {
  const message = (node: Node): string => `${quote(node)} drops the oldest messages.`;
  const sent = historiesFor(inquiry, traceOutline).flatMap(({ flow, score }) => [
    ...trimsIn(flow).map(({ window }) => candidateAt(window.node, 0.8 * score, message(window.node))),
    ...flow.filter(isCut).map(({ node }) => candidateAt(node, 0.6 * score, message(node))),
    ...flow.slice(0, 1).map(({ node }) => candidateAt(node, 0.3 * score, 'The history is passed here.')),
  ]);
  // The way from a window to the request can be lost in a framework, a queue or a database.
  const files = inquiry.workspace
    .files()
    .filter((file) => file.grammar && !file.isTest && /(messages|history)\w*(\.slice\(|\[)\s*-/i.test(file.text));
  const windows = files
    .flatMap(({ root }) => [...root.all('call'), ...root.all('index')])
    .filter((node) => windowAt(node)?.ofHistory);
  return [...fromLint(inquiry, () => 1.2), ...sent, ...windows.map((node) => candidateAt(node, 0.5, message(node)))];
}

function isCut({ node, rendered, path }: Step): boolean {
  const cuts =
    node.kind === 'index'
      ? node.child('subscript')?.type === 'slice' && node.text.endsWith(':]')
      : node.kind === 'call' && callOf(node)?.name === 'slice' && callOf(node)?.args.length === 1;
  return cuts && !rendered && !path.length;
}

/** A reminder, a placeholder for old content or a fork's own prompt is found by its text, then by where that is used. */
export function blameAddedText(inquiry: Inquiry): Candidate[] {
  const { workspace, evidence } = inquiry;
  const matches = matchesFor(inquiry);
  const found = matches.flatMap((match) => candidatesOfText(inquiry, match));
  const hasWords = /\p{L}{3}/u.test((evidence.change?.before ?? '') + (evidence.change?.after ?? ''));
  const isRewrite = evidence.cause === 'history-rewritten';
  // A rule's site is a fair guess where there is no text to look for, or where the text is at least in the workspace.
  const guess = isRewrite || !hasWords || evidence.layer === 'tools' ? 0.3 : matches.length ? 0.2 : 0;
  const linted = fromLint(inquiry, () => 1).map(({ site, score }): Candidate => {
    const node = nodeAt(workspace, site);
    const match = node && matches.find(({ passage }) => passage.literal && shows(node, passage.literal));
    return match ? seen({ site, score: score * match.score * 1.6 }) : { site, score: score * guess };
  });
  return [...found.map(seen), ...linted, ...(isRewrite ? [...rewrites(inquiry), ...rewritesInLoops(inquiry)] : [])];
}

function candidatesOfText(inquiry: Inquiry, match: Match): Candidate[] {
  const { literal } = match.passage;
  if (!literal || (match.between && inquiry.evidence.cause === 'history-rewritten'))
    return candidatesFor(inquiry, match);
  const uses = finalUses(literal, 0).slice(0, 4);
  const site = { ...match.text, message: 'This text is in one request and not in the other.', related: [] };
  return [
    ...uses.map((use) => candidateAt(use, match.score * 1.1, `${quote(use)} is the text that differs.`)),
    { site, score: match.score },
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
function rewrites(inquiry: Inquiry): Candidate[] {
  return historiesFor(inquiry).flatMap(({ flow, score }) =>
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
        candidateAt(overwrites ? write.node : node, 0.25 * score, 'This changes messages that were already sent.'),
      ];
    }),
  );
}

/** A write through a loop variable is no write to the list, so no trace of the list meets it. */
function rewritesInLoops({ workspace }: Inquiry): Candidate[] {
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
    .map((node) => candidateAt(node, 0.25, 'This changes messages that were already sent.'));
}

/** Keys that moved: in text beside a label, in a tool's arguments when they are replayed, or in a schema. */
export function blameKeyOrder(inquiry: Inquiry): Candidate[] {
  const texts = inquiry.evidence.change ? blameText(inquiry) : [];
  if (inquiry.evidence.layer !== 'messages') return texts;
  const files = inquiry.workspace
    .files()
    .filter((file) => file.grammar && !file.isTest && /arguments\W+(JSON\.stringify|json\.dumps)/.test(file.text));
  const replayed = files
    .flatMap(({ root }) => root.all('call'))
    .filter((node) => serialises(node) && node.parent && entryOf(node.parent)?.key === 'arguments');
  const sent = historiesFor(inquiry).flatMap(({ flow }) => flow.map(({ node }) => node).filter(serialises));
  const message = (node: Node): string =>
    `${quote(node)} writes keys in the order they were added, which can differ from the first time.`;
  const score = (node: Node): number =>
    (replayed.includes(node) ? 0.6 : 0.3) +
    (sent.includes(node) ? 0.1 : 0) +
    (/convert|history|messages/i.test(node.file.relativePath) ? 0.1 : 0);
  return [...texts, ...[...replayed, ...sent].map((node) => candidateAt(node, score(node), message(node)))];
}

function historiesFor(inquiry: Inquiry, follow = trace): { flow: Step[]; score: number }[] {
  const calls = requestsFor(inquiry).flatMap(({ request: { messages }, score }) =>
    messages ? [{ node: messages, score }] : [],
  );
  const bodies = sinksOf(inquiry.workspace, 'history').map(({ node }) => ({ node, score: 0.7 }));
  return [...calls, ...bodies].map(({ node, score }) => ({ flow: follow(node), score }));
}
