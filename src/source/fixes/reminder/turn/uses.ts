// The code that uses a prompt, from where its text is written outwards through callers, variables and agents.
import { refuse } from '../../../edit/refusal';
import type { ModelRequest } from '../../../frameworks/framework';
import { requestOf } from '../../../prompt/requests';
import { memo } from '../../../memo';
import { promptsWith, requestsWith } from '../../../prompt/routes';
import { calleesOf, callsOwnCode, callSitesOf, mentionsOf, isSearchedFully } from '../../../semantic/call-graph';
import { definitionsOf } from '../../../semantic/symbols';
import { readsOf } from '../../../semantic/uses';
import { loopsAround } from '../../../syntax/control';
import { bodyAround, callAround, callOf, callOn, nameOf, optionsOf, targetOf } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { groupsIn } from './places';

export interface Use {
  node: Node;
  /** The function that it is in, or the root of its file. */
  body: Node;
  /** How many uses lie between it and the text. */
  depth: number;
  /** The uses of that function, or of the variable that it is put into. */
  above: Use[];
}

const MAX_DEPTH = 8;
const MAX_USES = 200;
/** Where the user's message is made elsewhere, only uses this near to the prompt count as part of the turn. */
const MAX_DEPTH_IN_TURN = 2;

/** Nearest first. Where the text is not seen to reach a request, as with a plugin's, they start at the requests. */
export function usesOfPrompt(origin: Node | undefined, requests: ModelRequest[]): Use[] {
  const own = origin ? usesFrom([origin]) : [];
  const holdsRequest = ({ body }: Use): boolean => requests.some(({ node }) => bodyAround(node) === body);
  const senders = requests.map(({ node }) => bodyAround(node));
  const callsSender = ({ body }: Use): boolean =>
    functionsCalledBy(body).some(
      (callee) => senders.includes(callee) || functionsCalledBy(callee).some((each) => senders.includes(each)),
    );
  const isSent =
    origin !== undefined && own.some((use) => holdsRequest(use) || groupsIn(use.body).length > 0 || callsSender(use));
  const agents = requests.filter(({ isAgent }) => isAgent).map(({ node }) => node);
  if (!isSent) return usesFrom(requests.map(({ node }) => node));
  // An agent may get the text by a hook, and is then run from code that the text's own uses do not lead to.
  return own.some(holdsRequest) || !agents.length ? own : usesFrom([origin, ...agents]);
}

function usesFrom(starts: Node[]): Use[] {
  const uses = new Map<Node, Use>();
  const useAt = (node: Node, depth: number): Use => {
    const use = uses.get(node) ?? { node, body: bodyAround(node), depth, above: [] };
    uses.set(node, use);
    return use;
  };
  for (const start of starts) useAt(start, 0);
  for (const use of uses.values()) {
    if (use.depth >= MAX_DEPTH || uses.size > MAX_USES) break;
    use.above = nodesAbove(use.node).map((node) => useAt(node, use.depth + 1));
  }
  return [...uses.values()];
}

/** Where the variable or the function that holds a node is used. */
function nodesAbove(node: Node): Node[] {
  const holder = node.closest(({ kind }) => kind === 'assignment' || kind === 'function');
  const fn = node.closest('function');
  const target = holder?.kind === 'assignment' ? targetOf(holder) : undefined;
  if (target && (!fn || target.kind === 'member'))
    return usesOfVariable(target).filter((read) => !holder?.contains(read));
  if (!fn) return [];
  const isCallback = !nameOf(fn) || fn.parent?.kind === 'pair';
  if (isCallback) return [fn];
  const decorators = fn.parent?.children.filter(({ type }) => type === 'decorator') ?? [];
  const [agent] = decorators.find(({ text }) => /^@\w+\.(system_prompt|instructions)\b/.test(text))?.all('name') ?? [];
  if (agent) return usesOfVariable(agent);
  const name = fn.child('name') ?? (fn.parent && targetOf(fn.parent));
  if (name && !isSearchedFully(fn)) return readsOf(name).map((read) => callOf(read.parent)?.node ?? read);
  const calls = callSitesOf(fn);
  return [...calls.map((call) => call.node), ...usesAsValue(fn)];
}

/** The reads of a variable, but for decorators: `@agent.tool` sets an agent up, and does not run it. */
function usesOfVariable(variable: Node): Node[] {
  return readsOf(variable).filter((read) => !read.closest(({ type }) => type === 'decorator'));
}

/** The mentions of a function that are no calls: it is given to something else, or read as a property. */
export function usesAsValue(fn: Node): Node[] {
  return mentionsOf(fn)
    .filter(({ field }) => field !== 'name' && field !== 'function')
    .filter((mention) => !mention.closest(({ type }) => /^(import_|export_clause|object_pattern)/.test(type)))
    .filter((mention) => definitionsOf(mention).some(({ value }) => value === fn));
}

/** Refuses where the prompt also goes to something that no reminder can reach, and so would lose the text. */
export function checkAllWaysKnown(uses: Use[]): void {
  const tool = uses.find(isMadeIntoTool);
  if (tool) refuse(`${fileAndLineOf(tool.node)} makes this agent a tool, which gets no message of the user.`);
  const unknown = uses.find(isGivenToUnknownClient);
  if (unknown) refuseWay(unknown);
}

export function refuseWay({ node }: Use): never {
  return refuse(`${fileAndLineOf(node)} also sends this prompt, and would lose the text.`);
}

function isMadeIntoTool({ node }: Use): boolean {
  return [callOn(node), callAround(node)].some((call) => /^(as_tool|asTool|AgentTool)$/.test(call?.name ?? ''));
}

/** As in `startVoiceSession({ instructions })`. */
function isGivenToUnknownClient({ node, body }: Use): boolean {
  return promptsWith(node).some(({ node: prompt }) => {
    const call = callAround(prompt) ?? (prompt.parent?.parent && callAround(prompt.parent.parent));
    if (!call || bodyAround(prompt) !== body || callsOwnCode(call.node)) return false;
    const isOption = optionsOf(call).some(({ key, value }) => value === prompt && /system|instruction/i.test(key));
    return isOption && !/Agent$/.test(call.name) && !requestOf(call.node) && !requestsWith(call.node).length;
  });
}

export function fileAndLineOf({ file, span }: Node): string {
  return `${file.relativePath}:${span.line}`;
}

export const functionsCalledBy = memo((body: Node): Node[] => {
  const calls = body.all('call').filter((call) => bodyAround(call) === body);
  const callees = calls.flatMap((call) => calleesOf(call));
  return [...new Set(callees)].filter(({ file }) => !file.isTest);
}, []);

/** Whether a use is wanted, or leads out to one that is. A way stops at an end. */
export function leadsTo(use: Use, isWanted: (use: Use) => boolean, isEnd = isWanted): boolean {
  const reached = new Set([use]);
  for (const each of reached) {
    if (isWanted(each)) return true;
    if (isEnd(each)) continue;
    for (const above of each.above) reached.add(above);
  }
  return false;
}

/**
 * Whether the prompt is built again and again after the user has spoken at `turn`, as in a tool loop.
 * A loop in the `passage` only lists its lines.
 */
export function isBuiltOnEachStep(
  uses: Use[],
  requests: ModelRequest[],
  turn: Node | undefined,
  passage: Node[],
): boolean {
  const turnBody = turn && bodyAround(turn);
  const isBelowTurn = (use: Use): boolean => leadsTo(use, ({ body }) => body === turnBody);
  const isOnChain = uses.some(({ body }) => body === turnBody);
  const inTurn = isOnChain ? uses.filter(isBelowTurn) : uses.filter(({ depth }) => depth <= MAX_DEPTH_IN_TURN);
  const isToolLoop = (loop: Node): boolean =>
    !(turn && loop.contains(turn)) && !passage.some((own) => own.contains(loop));
  return inTurn.some((use) => {
    const isInLoop = loopsAround(use.node).some(isToolLoop);
    const callsItself = use.body !== turnBody && use.above.some(({ body }) => body === use.body && body.parent);
    const isCallback = use.node.kind === 'function' || (use.depth > 0 && use.node.kind === 'name');
    const isGivenToAgent = isCallback && requests.some(({ isAgent, node }) => isAgent && node.contains(use.node));
    const isGraphNode = /\.add_?[nN]ode\b/.test(use.node.closest('call')?.text ?? '');
    return isInLoop || callsItself || isGivenToAgent || isGraphNode;
  });
}
