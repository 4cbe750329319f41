// Blame for the tool list: the code that chooses or orders it, and the definitions of the tools concerned.
import { rankBy } from '../../core/base/rank';
import { disordersIn } from '../flow/order';
import { isSortedByName, sortByScoreAt } from '../flow/sorted-by-name';
import type { FlowStep } from '../flow/step';
import { chainOf, isOfWholeList, shareOfSteps, STEPS, trace, traceOutline } from '../flow/trace';
import { PLACES, siteOnFlow } from '../lint/report';
import { choicesIn } from '../lint/rules/tool-set-changed';
import { sinksIn, sinksOf } from '../prompt/sinks';
import { nodeAt } from '../prompt/sites';
import { entriesOf, entryOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { quote } from '../syntax/words';
import { toolDefinitionsOf } from './definitions';
import { blameAt, fromLint, seen, type BlamedPlace, type BlameContext } from './place';
import type { Tier } from './tiers';
import { requestsFor } from './requests';
import { blameText } from './text';

const MAX_TOOLS = 20;

interface Definition {
  node: Node;
  name: string;
}

/** Only so many characters at the start of an expression are searched. */
const CALL_WITHIN = 60;

export function blameEditedTool(context: BlameContext): BlamedPlace[] {
  const definitions = definitionsFor(context);
  const isInTool = ({ site }: BlamedPlace): boolean =>
    definitions.some(({ node }) =>
      [site, site.hole].some(
        (span) => span?.file === node.file.path && span.start >= node.start && span.end <= node.end,
      ),
    );
  const texts = context.evidence.change ? blameText(context) : [];
  return [...rankBy(texts, (text) => [isInTool(text)]), ...atDefinitions(definitions, 'definition')];
}

/** Whatever the reason for the order, a sort where the list is passed would cure it. */
export function blameToolOrder(context: BlameContext): BlamedPlace[] {
  const definitions = definitionsFor(context);
  const flows = toolListsFor(context, definitions);
  const unsorted = flows.filter((flow) => !isInOrder(flow));
  const found = unsorted.flatMap((flow) => {
    const listings = flow.filter(listsValues).map((step) => ({ node: step.node, step }));
    const reasons = [...disordersIn(flow), ...listings].map(({ node, step }) =>
      onFlow(context, { node, step }, 'request', `The order of the tools comes from ${quote(node)}.`),
    );
    return [...atSortsByScore(context, flow), ...atList(context, flow), ...reasons];
  });
  const defined = flows.length ? [] : atDefinitions(definitions, 'doubtful');
  return [...fromLint(context, 'pattern'), ...found, ...defined];
}

/** The last sort on the way decides the order, and one by a score such as use changes it with the scores. */
function atSortsByScore(context: BlameContext, flow: FlowStep[]): BlamedPlace[] {
  const places: BlamedPlace[] = [];
  for (const step of flow) {
    const node = isOfWholeList(step) && !step.sorted ? sortByScoreAt(step.node) : undefined;
    if (node) places.push(onFlow(context, { node, step }, 'request', `${quote(node)} does not sort by name.`));
  }
  return places;
}

export function blameToolSet(context: BlameContext): BlamedPlace[] {
  const { workspace } = context;
  const names = namesFor(context);
  const definitions = definitionsFor(context);
  const flows = toolListsFor(context, definitions);
  const open = flows.filter((flow) => !isNarrowedByChoice(flow));
  const linted = rankBy(fromLint(context, 'pattern'), ({ site }) => [mentions(nodeAt(workspace, site), names)]);
  const found = open.flatMap((flow) => {
    const onTheWay = new Set(flow.filter((step) => isDefinition(step, definitions)).flatMap(chainOf));
    const choices = choicesIn(flow).map((choice) => {
      const isAboutTool = mentions(choice.node, names) || onTheWay.has(choice.step);
      return onFlow(context, choice, isAboutTool ? 'pattern' : 'request', 'This decides which tools are sent.');
    });
    const servers = disordersIn(flow)
      .filter(({ kind }) => kind === 'server' || kind === 'registry')
      .map((server) => onFlow(context, server, 'request', `The tools come from ${quote(server.node)}.`));
    return [...choices, ...servers, ...atList(context, flow)];
  });
  const causes = [...linted, ...found];
  if (!causes.length && flows.length) return [];
  return [...causes, ...atDefinitions(definitions, 'definition')];
}

/** Of another client's tools, only those from an MCP server can be in the workspace. */
function namesFor({ evidence }: BlameContext): string[] {
  return (evidence.tools ?? []).filter((name) => !evidence.agent?.client || name.includes('__')).slice(0, MAX_TOOLS);
}

function definitionsFor(context: BlameContext): Definition[] {
  return namesFor(context).flatMap((name) => toolDefinitionsOf(context.workspace, name));
}

function atDefinitions(definitions: Definition[], tier: Tier): BlamedPlace[] {
  return definitions.map(({ node, name }) =>
    seen(blameAt(node, tier, `The tool ${JSON.stringify(name)} is defined here.`)),
  );
}

/** The traces of the lists that could have been sent. Those of the likeliest requests come first. */
function toolListsFor(context: BlameContext, definitions: Definition[]): FlowStep[][] {
  const passed = requestsFor(context).flatMap(({ options }) => options.get('tools') ?? []);
  const lists = new Set([...passed, ...sinksOf(context.workspace, 'tools').map(({ node }) => node)]);
  const flows = [...lists].map((list) => traceOutline(list, shareOfSteps(sinksIn(list.file).length)));
  return rankBy(flows, (flow) => [flow.some((step) => isDefinition(step, definitions))]);
}

function atList(context: BlameContext, [step]: FlowStep[]): BlamedPlace[] {
  return step ? [onFlow(context, { node: step.node, step }, 'request', 'The tool list is passed here.')] : [];
}

function onFlow(
  { evidence }: BlameContext,
  { node, step }: { node: Node; step: FlowStep },
  tier: Tier,
  message: string,
): BlamedPlace {
  return { site: siteOnFlow(node, step, PLACES.tools, { cause: evidence.cause, severity: 'warning', message }), tier };
}

function isDefinition({ node }: FlowStep, definitions: Definition[]): boolean {
  return definitions.some((each) => each.node.contains(node));
}

function mentions(node: Node | undefined, names: string[]): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const text = plain(node?.text ?? '');
  return names.some((name) => text.includes(plain(name)));
}

/** Whether a step lists the values of a map, which come in the order in which they were added. */
function listsValues(step: FlowStep): boolean {
  const { node, sorted } = step;
  if (node.kind !== 'call' || sorted || !isOfWholeList(step)) return false;
  return /\.(values|items)\(|^Object\.(values|entries)/.test(node.text.slice(0, CALL_WITHIN));
}

/** All that is in the list passes through a sort by name. */
function isInOrder(flow: FlowStep[]): boolean {
  const inner = new Set(flow.map(({ next }) => next));
  return flow.every((step) => inner.has(step) || chainOf(step).some(({ node }) => isSortedByName(node)));
}

/** The whole list is sent, and `allowed_tools` does the choosing. */
function isNarrowedByChoice(flow: FlowStep[]): boolean {
  const list = flow[0]?.node;
  if (!list) return false;
  const request = (entryOf(list) ? list : list.parent)?.parent;
  const choice = request && entriesOf(request).find(({ key }) => key === 'tool_choice')?.value;
  if (!choice || choicesIn(flow).length) return false;
  return trace(choice, STEPS.nearby).some(({ node }) => node.text.includes('allowed_tools'));
}
