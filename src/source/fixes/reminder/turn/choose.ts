// Chooses the places that get a stored reminder: where the user's message is made, and the same on every other way
// by which the prompt is sent.
import { refuse } from '../../../edit/refusal';
import type { ModelRequest } from '../../../frameworks/framework';
import { requestAround } from '../../../prompt/requests';
import { requestsWith } from '../../../prompt/routes';
import { callSitesOf } from '../../../semantic/call-graph';
import type { Dyed } from '../../../site';
import { statementOf } from '../../../syntax/layout';
import { bodyAround } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { isString } from '../passage/characters';
import { groupsIn, idOf, looksStored, placeAmongArguments, type MessagePlace } from './places';
import { checkAllWaysKnown, leadsTo, refuseWay, type Use } from './uses';

/** Where one function makes the user's message. */
export interface UserMessage {
  places: MessagePlace[];
  /** Later requests repeat it. Undefined where only a run could tell. */
  isStored: boolean | undefined;
}

/** `groups` are in order of likelihood. */
export function turnAmong(
  groups: MessagePlace[][],
  requests: ModelRequest[],
  dyed: Dyed | undefined,
): UserMessage | undefined {
  if (!dyed?.newest.length) {
    const places = groups.map((group) => guessedPlaces(group, requests)).find(({ length }) => length > 0);
    return places && { places, isStored: places.some(looksStored) || undefined };
  }
  const isNew = (place: MessagePlace): boolean => dyed.newest.includes(idOf(place));
  const isOld = (place: MessagePlace): boolean => dyed.older.includes(idOf(place));
  // A place that showed nowhere is in a branch that did not run, and needs the reminder as well.
  const isUnseenBranch = (place: MessagePlace): boolean =>
    place.kind !== 'copy' && !dyed.elsewhere.includes(idOf(place));
  const turns = groups
    .filter((group) => group.some(isNew))
    .map((group) => ({
      places: group.filter((place) => isNew(place) || isOld(place) || isUnseenBranch(place)),
      isStored: !dyed.hasHistory || group.some(isOld),
    }));
  return turns.find(({ isStored }) => isStored) ?? turns[0];
}

/** Without the message of a side call, and without a copy unless nothing else could store the text. */
function guessedPlaces(group: MessagePlace[], requests: ModelRequest[]): MessagePlace[] {
  const isOfSideCall = ({ node }: MessagePlace): boolean => {
    const request = requestAround(node);
    return request !== undefined && !request.isGuessed && !requests.includes(request) && !request.isAgent;
  };
  return group.filter((place) => place.kind !== 'copy' && !isOfSideCall(place));
}

/**
 * The places for the reminder on each code path that sends the prompt. It refuses if a path has none, because that path
 * would lose the text, and a trial that does not take it would not notice.
 */
export function placesOnAllWays({ places }: UserMessage, uses: Use[], requests: ModelRequest[]): MessagePlace[][] {
  const message = places[0]?.node ?? refuse('Cacheblame found no message of the user.');
  checkAllWaysKnown(uses);
  // The turn is the function that makes the message, with its callers two levels up.
  const messageBody = bodyAround(message);
  const callers = callersOf(messageBody);
  const turnBodies = new Set([messageBody, ...callers, ...callers.flatMap(callersOf)]);
  const isInTurn = ({ body }: Use): boolean => turnBodies.has(body);
  const isBesideRequest = ({ body }: Use): boolean => requests.some(({ node }) => bodyAround(node) === body);
  if (!uses.some(isInTurn)) {
    // The message reaches the request through a store or a queue, so the ways cannot be told apart.
    if (new Set(uses.filter(isBesideRequest).map(({ body }) => body)).size <= 1) return [places];
    refuse('Several requests send this prompt, and not all of them may get the reminder.');
  }

  // What the function sends before it makes the message, as for an early return, is another way.
  const comesAfterMessage = (use: Use): boolean =>
    isInTurn(use) && (use.body !== messageBody || use.node.end > statementOf(message).start);
  const placesByBody = new Map<Node, MessagePlace[]>([[messageBody, places]]);
  const visited = new Set<Use>();
  // Goes outwards from a use until it meets a message of the user. `wasSent` says that it has passed a request.
  const followWay = (use: Use, wasSent: boolean): void => {
    if (isInTurn(use)) {
      if (wasSent && !comesAfterMessage(use)) refuseWay(use);
      return;
    }
    if (visited.has(use)) return;
    visited.add(use);
    const own = leadsTo(use, comesAfterMessage, isInTurn) ? undefined : placesBefore(use, requests);
    if (own) {
      placesByBody.set(use.body, own);
      return;
    }
    const isSent = wasSent || isBesideRequest(use);
    const isEndOfWay = !use.above.length;
    if (isEndOfWay && (isSent || requestsWith(use.node).some((each) => requests.includes(each)))) refuseWay(use);
    for (const above of use.above) followWay(above, isSent);
  };
  for (const use of uses.filter(({ depth }) => depth === 0)) followWay(use, false);
  return [...placesByBody.values()];
}

/** The user's message in the function of a use. Fixed words count only in the request itself. */
function placesBefore({ node, body }: Use, requests: ModelRequest[]): MessagePlace[] | undefined {
  const argument = placeAmongArguments(node);
  if (argument) return groupsIn(body).find((group) => group.some(({ text }) => text === argument.text)) ?? [argument];
  const groups = groupsIn(body).map((group) => guessedPlaces(group, requests));
  const isInRequest = (place: MessagePlace): boolean => requests.some((request) => request.node.contains(place.node));
  const [first] = groups.filter(({ length }) => length > 0);
  return first && (!first.some(({ text }) => isString(text)) || first.some(isInRequest)) ? first : undefined;
}

function callersOf(body: Node): Node[] {
  const calls = body.kind === 'function' ? callSitesOf(body) : [];
  return calls.map(({ node }) => bodyAround(node));
}
