// Blame for the tool list: the code that chooses or orders it, and the definitions of the tools concerned.
import { disordersIn, isSorted } from '../flow/order';
import type { Step } from '../flow/step';
import { chainOf, keysAround, shareOfSteps, trace, traceOutline } from '../flow/trace';
import { sinksIn, sinksOf } from '../prompt/sinks';

import { PLACES, siteOnFlow } from '../lint/report';
import { choicesIn } from '../lint/rules/tool-set-changed';
import type { Node } from '../syntax/tree';
import { entriesOf, entryOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import { quote } from '../syntax/words';

import { nodeAt } from '../prompt/sites';
import { candidateAt, fromLint, seen, type Candidate, type Inquiry } from './candidate';
import { definitionsOf } from './definitions';
import { blameText } from './text';

const MAX_TOOLS = 20;

export function blameTools(inquiry: Inquiry): Candidate[] {
  const { workspace, evidence } = inquiry;
  // Of another client's tools, only those from an MCP server can be in the workspace.
  const names = (evidence.tools ?? [])
    .filter((name) => !evidence.agent?.client || name.includes('__'))
    .slice(0, MAX_TOOLS);
  const definitions = names.flatMap((name) => definitionsOf(workspace, name));
  const defined = (score: number): Candidate[] =>
    definitions.map(({ node, name }, index) =>
      seen(candidateAt(node, score * (1 - index / 100), `The tool ${JSON.stringify(name)} is defined here.`)),
    );
  if (evidence.cause !== 'tool-set-changed' && evidence.cause !== 'tools-reordered') {
    const isInTool = ({ site }: Candidate): boolean =>
      definitions.some(({ node }) =>
        [site, site.hole].some(
          (span) => span?.file === node.file.path && span.start >= node.start && span.end <= node.end,
        ),
      );
    const texts = evidence.change ? blameText(inquiry) : [];
    const top = Math.max(0.1, ...texts.map(({ score }) => score));
    return [
      ...texts.map((each) => (isInTool(each) ? { ...each, score: each.score * 1.5 } : each)),
      ...defined(top * 0.9),
    ];
  }
  const flows = sinksOf(workspace, 'tools').map(({ node }) =>
    traceOutline(node, shareOfSteps(sinksIn(node.file).length)),
  );
  const isDefinition = ({ node }: Step): boolean => definitions.some((each) => each.node.contains(node));
  const mentions = (node: Node): boolean => {
    const text = node.text.toLowerCase().replace(/[-_]/g, '');
    return names.some((name) => text.includes(name.toLowerCase().replace(/[-_]/g, '')));
  };
  const isCured = evidence.cause === 'tools-reordered' ? isInOrder : isNarrowedByChoice;
  const open = flows.filter((flow) => !isCured(flow));
  const found = open.flatMap((flow) => {
    const weight = flow.some(isDefinition) ? 1.2 : 1;
    const at = (node: Node, step: Step, score: number, message: string): Candidate => ({
      site: siteOnFlow(node, step, PLACES.tools, { cause: evidence.cause, severity: 'warning', message }),
      score: score * weight,
    });
    const [start] = flow;
    if (!start) return [];
    const list = at(start.node, start, flow.length > 1 ? 0.4 : 0.3, 'The tool list is passed here.');
    if (evidence.cause === 'tools-reordered') {
      const builders = flow.filter(
        (step) =>
          !step.rendered &&
          !step.path.length &&
          !step.sorted &&
          !keysAround(step).length &&
          /\.(values|items)\(|^Object\.(values|entries)/.test(
            step.node.kind === 'call' ? step.node.text.slice(0, 60) : '',
          ),
      );
      return [
        ...disordersIn(flow).map(({ node, step }) =>
          at(node, step, 0.7, `The order of the tools comes from ${quote(node)}.`),
        ),
        ...builders.map((step) => at(step.node, step, 0.6, `The order of the tools comes from ${quote(step.node)}.`)),
        list,
      ];
    }
    const onTheWay = new Set(flow.filter(isDefinition).flatMap(chainOf));
    const choices = choicesIn(flow).map(({ node, step }) =>
      at(node, step, mentions(node) || onTheWay.has(step) ? 0.9 : 0.55, 'This decides which tools are sent.'),
    );
    const servers = disordersIn(flow).filter(({ kind }) => kind === 'server' || kind === 'registry');
    return [
      ...choices,
      ...servers.map(({ node, step }) => at(node, step, 0.45, `The tools come from ${quote(node)}.`)),
      list,
    ];
  });
  const linted = fromLint(inquiry, (site) => {
    const node = nodeAt(workspace, site);
    return node && mentions(node) ? 1.4 : 1.2;
  });
  // A long filter may single the tool out on a line of its own.
  const singled = inquiry.suspects.flatMap((site) =>
    (nodeAt(workspace, site)?.all('string') ?? []).filter((node) => names.includes(constantOf(node) ?? '')).slice(0, 1),
  );
  const tests = singled.map((node) => candidateAt(node, 0.8, 'The tool is singled out here.'));
  const causes = [...linted, ...found, ...tests];
  if (!causes.length && flows.length) return [];
  return [...causes, ...defined(evidence.cause === 'tool-set-changed' ? 0.75 : 0.35)];
}

/** All that is in the list passes through a sort. */
function isInOrder(flow: Step[]): boolean {
  const inner = new Set(flow.map(({ next }) => next));
  return flow.every((step) => inner.has(step) || step.sorted || isSorted(step.node));
}

/** The whole list is sent, and `allowed_tools` does the choosing. */
function isNarrowedByChoice(flow: Step[]): boolean {
  const list = flow[0]?.node;
  if (!list) return false;
  const request = (entryOf(list) ? list : list.parent)?.parent;
  const choice = request && entriesOf(request).find(({ key }) => key === 'tool_choice')?.value;
  if (!choice || choicesIn(flow).length) return false;
  return trace(choice, 60).some(({ node }) => node.text.includes('allowed_tools'));
}
