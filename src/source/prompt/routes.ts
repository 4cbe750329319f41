// Which prompts and requests an expression ends up in: the traces from all of them, read the other way.
import { shareOfSteps, trace } from '../flow/trace';
import type { ModelRequest } from '../frameworks/framework';
import { memo } from '../memo';
import { workspaceOf, type Workspace } from '../semantic/workspace';
import type { Node } from '../syntax/tree';
import { requestNodesIn, requestOf, requestsOf } from './requests';
import { sinksIn, sinksOf, type Sink } from './sinks';

/** The system prompts and tool descriptions that an expression is part of. */
export function promptsWith(node: Node): Sink[] {
  return promptIndex(workspaceOf(node.file)).get(node) ?? [];
}

export function requestsWith(node: Node): ModelRequest[] {
  const index = requestIndex(workspaceOf(node.file));
  // A prompt hook is not traced into, but the call or function that holds it reaches the request.
  const holders = promptsWith(node).flatMap((sink) => holdersOf(sink.node));
  const around = holders.flatMap((holder) => requestOf(holder) ?? []).filter(({ isAgent }) => isAgent);
  return [...new Set([...[node, ...holders].flatMap((each) => index.get(each) ?? []), ...around])];
}

function holdersOf(node: Node): Node[] {
  const holder = node.closest(({ kind }) => kind === 'call' || kind === 'function');
  return holder ? [node, ...holdersOf(holder).filter((each) => each === holder || each.kind === 'call')] : [node];
}

const promptIndex = memo(
  (workspace: Workspace) => indexOf(sinksOf(workspace, 'system', 'persona', 'description'), nodesOfSink),
  new Map<Node, Sink[]>(),
);

const requestIndex = memo(
  (workspace: Workspace) => indexOf(requestsOf(workspace), nodesOfRequest),
  new Map<Node, ModelRequest[]>(),
);

const nodesOfSink = memo(({ node }: Sink) => nodesBehind([node], sinksIn(node.file).length), new Set<Node>());

const nodesOfRequest = memo(
  ({ node, prompts }: ModelRequest) => nodesBehind(prompts, requestNodesIn(node.file).length),
  new Set<Node>(),
);

function nodesBehind(starts: Node[], tracesInFile: number): Set<Node> {
  return new Set(starts.flatMap((start) => trace(start, shareOfSteps(tracesInFile))).map(({ node }) => node));
}

function indexOf<T>(owners: T[], nodesOf: (owner: T) => Set<Node>): Map<Node, T[]> {
  const index = new Map<Node, T[]>();
  for (const owner of owners) {
    for (const node of nodesOf(owner)) {
      if (!index.has(node)) index.set(node, []);
      index.get(node)?.push(owner);
    }
  }
  return index;
}
