// Whether the code in a workspace is the agent that sent a request, and which part of it.
import { dirname, relative, sep } from 'node:path';
import { once } from '../../core/base/memoise';
import type { Evidence } from '../../core/model/evidence';
import { trace } from '../flow/trace';
import type { ModelRequest } from '../frameworks/framework';
import { requestNodesIn, requestOf, requestsOf } from '../prompt/requests';
import { requestsWith } from '../prompt/routes';
import { callSitesOf, mentionsOf } from '../semantic/call-graph';
import { withImporters, withImports } from '../semantic/import-graph';
import type { Workspace } from '../semantic/workspace';
import { callOf, isInImport, targetOf } from '../syntax/shapes';
import type { Node, SourceFile } from '../syntax/tree';
import type { SourcePassage } from './passages';
import { RecordedCalls } from './recorded';
import { filesWithModel, filesWithTools, openingsOf } from './signs';

export class Sender {
  /** Something other than the fault itself shows that this code made the request. */
  readonly isHere: boolean;
  /** The requests that the capture recorded. */
  readonly recorded: ModelRequest[];
  private readonly calls: RecordedCalls;
  /** The passages that hold the start of its system prompt. */
  readonly openings: SourcePassage[];
  /** The files that show it. */
  private readonly signs: SourceFile[] = [];
  /** The files from which the program is reached by imports. */
  private readonly roots: Set<SourceFile>;
  /** The recorded requests, and those that the start of the system prompt is seen to reach. */
  private readonly requests: ModelRequest[];

  constructor(workspace: Workspace, evidence: Evidence) {
    const { agent } = evidence;
    const isOwnCode = agent !== undefined && !agent.client;
    this.openings = isOwnCode ? openingsOf(workspace, agent.system) : [];
    this.calls = new RecordedCalls(workspace, evidence);
    this.signs = [...this.calls.files(), ...this.openings.map(({ file }) => file)];
    if (isOwnCode && !this.signs.length) this.signs = filesWithTools(workspace, agent.tools);
    if (isOwnCode && !this.signs.length) this.signs = filesWithModel(workspace, evidence);
    const hasNothingToTellBy = !agent || (!agent.system.trim() && !agent.tools.length);
    this.isHere = !agent?.client && (hasNothingToTellBy || this.signs.length > 0);

    // An adapter on the stack may serve other agents too, so only the importers of the outermost frame count.
    const outermost = this.calls.outermostFiles();
    this.roots = new Set([...this.calls.files(), ...withImporters(outermost.length ? outermost : this.signs)]);
    this.recorded = requestsOf(workspace).filter(({ node }) => this.calls.includes(node));
    const opened = this.openings
      .filter(({ file }) => !this.isInOtherProgram(file))
      .map(({ literal }) => (literal ? requestsWith(literal) : []));
    const isRecordedOpened = opened.flat().some((request) => this.recorded.includes(request));
    this.requests = isRecordedOpened ? this.recorded : [...this.recorded, ...opened.flat()];
  }

  /** In folders, from the nearest file that shows the sender. 0 for such a file itself, and 1 for its neighbour. */
  distanceTo(files: string[]): number {
    const distances = files.flatMap((file) =>
      this.signs.map(({ path }) => (file === path ? 0 : 1 + foldersBetween(file, path))),
    );
    return distances.length ? Math.min(...distances) : 0;
  }

  /** Whether an expression is seen to reach the sender's request, by way of the recorded callers. */
  reaches(node: Node): boolean {
    return this.requests.some((request) => request.node.contains(node) || this.isInputOf(request, node));
  }

  /** A place that is not seen to reach any request may still be the sender's, as a callback or a plugin is. */
  isOfAnotherAgent(file: SourceFile, node: Node | undefined): boolean {
    if (this.isInOtherProgram(file)) return true;
    if (!node || !this.requests.length || this.reaches(node)) return false;
    return [node, ...usesOfHolder(node)].every((each) => {
      const reached = requestsWith(each);
      return reached.length > 0 && reached.every((request) => this.isCompetingRequest(request));
    });
  }

  /** An agent and the call that runs it are parts of one sender. Two agents, or two calls of an SDK, are not. */
  private isCompetingRequest(request: ModelRequest): boolean {
    // What reaches the sender's own request, but not by the recorded callers, is another caller's.
    if (this.requests.includes(request)) return true;
    const isAlike = (own: ModelRequest): boolean => !own.isGuessed && kindOf(own) === kindOf(request);
    return !request.isGuessed && this.requests.some(isAlike);
  }

  /** The sender does not import the file, and what does import it makes requests of its own. */
  readonly isInOtherProgram = once((file: SourceFile): boolean => {
    if (!this.roots.size) return false;
    const users: SourceFile[] = [];
    for (const user of withImporters([file])) {
      if (this.roots.has(user)) return false;
      users.push(user);
    }
    if (users.some((user) => this.callsSender(user))) return true;
    const own = this.ownFiles(this.roots);
    return [...withImports(users)].some((other) => !own.has(other) && requestNodesIn(other).some(requestOf));
  });

  private readonly ownFiles = once((roots: Set<SourceFile>) => new Set(withImports([...roots])));

  /** Whether a file calls a function that holds a recorded request. */
  private callsSender(file: SourceFile): boolean {
    return this.recorded.some(({ node }) => {
      const fn = node.closest('function');
      const calls = fn ? callSitesOf(fn) : [];
      return calls.some((call) => call.node.file === file);
    });
  }

  private isInputOf(request: ModelRequest, node: Node): boolean {
    const { byAnyCaller, byRecordedCallers } = this.inputsOf(request);
    // A prompt hook reaches the request too, and is not traced into.
    return byAnyCaller.has(node) ? byRecordedCallers.has(node) : requestsWith(node).includes(request);
  }

  private readonly inputsOf = once(({ prompts, messages }: ModelRequest) => {
    const starts = messages ? [...prompts, messages] : prompts;
    const nodesBehind = (endsAt?: Parameters<typeof trace>[2]): Set<Node> =>
      new Set(starts.flatMap((start) => trace(start, undefined, endsAt)).map(({ node }) => node));
    return { byAnyCaller: nodesBehind(), byRecordedCallers: nodesBehind((step) => this.calls.isOtherCaller(step)) };
  });
}

function kindOf({ isAgent, api }: ModelRequest): 'agent' | 'sdk' | 'framework' {
  if (isAgent) return 'agent';
  return api ? 'sdk' : 'framework';
}

/** Where the function or the constant that holds a node is used. One that is passed on may end up in any prompt. */
function usesOfHolder(node: Node): Node[] {
  const assignment = node.closest('assignment');
  const holder = node.closest('function') ?? (assignment && targetOf(assignment));
  if (!holder || holder.all('call').some(requestOf)) return [];
  return mentionsOf(holder)
    .filter((use) => !holder.contains(use) && !isDeclaration(use))
    .map((use) => (use.parent && callOf(use.parent)?.callee === use ? use.parent : use));
}

function isDeclaration(word: Node): boolean {
  const isTarget = word.parent?.kind === 'assignment' && targetOf(word.parent) === word;
  return isTarget || isInImport(word);
}

function foldersBetween(a: string, b: string): number {
  return relative(dirname(a), dirname(b)).split(sep).filter(Boolean).length;
}
