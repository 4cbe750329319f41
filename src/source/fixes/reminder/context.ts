// All that the forms of a reminder need to know about one site.
import { rankBy } from '../../../core/base/rank';
import type { Evidence } from '../../../core/model/evidence';
import type { Rules } from '../../../core/providers/provider';
import { refuse } from '../../edit/refusal';
import type { ModelRequest } from '../../frameworks/framework';
import { optionOf, optionsOfCall } from '../../frameworks/options';
import { apiOfShape, wireRequest } from '../../frameworks/wire';
import { isConversation } from '../../prompt/conversation';
import { rulesOf } from '../../prompt/endpoint';
import { isSender, requestAround, requestsOf } from '../../prompt/requests';
import { requestsWith } from '../../prompt/routes';
import { nodeAt } from '../../prompt/sites';
import type { Workspace } from '../../semantic/workspace';
import type { RemedyOptions, Site } from '../../site';
import { callOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { passageAt } from './passage/find';
import type { Passage } from './passage/passage';
import { turnAmong, type UserMessage } from './turn/choose';
import type { MessagePlace } from './turn/places';
import { farGroups, nearGroups } from './turn/ranking';
import { isBuiltOnEachStep, usesOfPrompt, type Use } from './turn/uses';

export interface ReminderContext {
  site: Site;
  evidence: Evidence | undefined;
  passage: Passage;
  /** Those that send the text. The first is the one that the traffic shows, or else a conversation. */
  requests: [ModelRequest, ...ModelRequest[]];
  /** Nothing shows that the text reaches them. */
  isGuessed: boolean;
  /** The cache rules for the first request. */
  rules: Rules;
  /** The code that uses the prompt, nearest first. */
  uses: Use[];
  /** Where the user's message may be made, likeliest first. */
  groups: MessagePlace[][];
  /** The likeliest of those. */
  turn: UserMessage | undefined;
  hasTools: boolean;
  /** A tool can change the text between two requests of one turn, so the user's message alone would not do. */
  changesWithinTurn: boolean;
}

export function reminderContextAt(
  workspace: Workspace,
  site: Site,
  evidence: Evidence | undefined,
  { call, dyed }: RemedyOptions,
): ReminderContext {
  const passage = passageAt(workspace, site, evidence);
  const pointed = call && nodeAt(workspace, call);
  const certain = pointed ? [requestAt(pointed)] : requestsReached(workspace, passage.origin, evidence);
  const [first, ...others] = certain.length ? certain : conversationsNear(workspace, passage.origin, evidence);
  if (!first) refuse(NO_REQUEST);
  const requests: ReminderContext['requests'] = [first, ...others];
  const uses = usesOfPrompt(passage.origin, requests);
  const groups = nearGroups(workspace, uses, evidence);
  const far = dyed?.newest.length ? farGroups(workspace, groups, first.node) : [];
  const turn = turnAmong([...groups, ...far], requests, dyed);
  const hasTools = evidence?.agent ? evidence.agent.tools.length > 0 : requests.some(offersTools);
  const changesWithinTurn =
    hasTools &&
    !passage.isClock &&
    isBuiltOnEachStep(uses, requests, turn?.places[0]?.node, passage.cut?.removed ?? []);
  const rules = rulesOf(first, evidence);
  const isGuessed = !certain.length;
  return { site, evidence, passage, requests, isGuessed, rules, uses, groups, turn, hasTools, changesWithinTurn };
}

/** The start of the name of a call that may send a request, such as `chat`, `_acomplete` or `run_agent`. */
const SENDS = /^_?a?(chat|complet|invoke|stream|generate|send|ask|query|call|run|create$)/;

export const NO_REQUEST = 'Cacheblame found no request that this text reaches.';

/** The requests that the text reaches or the capture recorded: recorded ones first, then conversations, guesses last. */
function requestsReached(
  workspace: Workspace,
  origin: Node | undefined,
  evidence: Evidence | undefined,
): ModelRequest[] {
  const senders = requestsOf(workspace).filter((request) => isSender(request, evidence));
  // A call that merely takes `messages` and a `model` may only display them.
  const sends = ({ node, isGuessed }: ModelRequest): boolean => !isGuessed || SENDS.test(callOf(node)?.name ?? '');
  const reached = origin ? requestsWith(origin).filter(sends) : [];
  const all = [...new Set([...reached, ...senders])];
  const known = all.filter(({ isGuessed }) => !isGuessed);
  const recorded = known.filter((request) => senders.includes(request));
  const others = known.filter((request) => !senders.includes(request));
  return [
    ...recorded,
    ...rankBy(others, (request) => [isConversation(request)]),
    ...all.filter(({ isGuessed }) => isGuessed),
  ];
}

/** Where the text's way is out of sight, any conversation of the project may send it. */
function conversationsNear(
  workspace: Workspace,
  near: Node | undefined,
  evidence: Evidence | undefined,
): ModelRequest[] {
  const fits = ({ api, node, isGuessed }: ModelRequest): boolean =>
    !isGuessed &&
    (!near || (node.file.language === near.file.language && node.file.isExample === near.file.isExample)) &&
    (!evidence || !api || api === evidence.api);
  const possible = requestsOf(workspace).filter(fits);
  return possible.length > 1 ? possible.filter((request) => isConversation(request)) : possible;
}

/** The request at a place that the user has pointed at. Any call will do whose options are those of a provider. */
function requestAt(node: Node): ModelRequest {
  const known = requestAround(node);
  if (known && !known.isGuessed) return known;
  for (let outer: Node | undefined = node; outer; outer = outer.parent) {
    const call = outer.kind === 'call' ? callOf(outer) : undefined;
    const api = call && apiOfShape(optionsOfCall(call));
    if (call && api) return wireRequest(call, api);
  }
  return refuse('This is no call with a system prompt and messages among its options.');
}

function offersTools(request: ModelRequest): boolean {
  const isNamedInPrompts = request.prompts.some(({ text }) => /\btools\b/.test(text));
  const isBound = /\bbind_?[tT]ools\b/.test(request.node.file.text);
  return optionOf(request, 'tools') !== undefined || isNamedInPrompts || isBound;
}
