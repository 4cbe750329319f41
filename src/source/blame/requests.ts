// The places in the code that could have made the requests of a finding.
import { rankBy } from '../../core/base/rank';
import { providerOf } from '../../core/providers';
import type { ModelRequest } from '../frameworks/framework';
import { isConversation } from '../prompt/conversation';
import { endpointOf } from '../prompt/endpoint';
import { requestsOf } from '../prompt/requests';
import { entryOf, nameOf, targetOf, valueOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import type { BlameContext } from './place';

const MAX_REQUESTS = 40;
const MAX_FILES = 60;

/** The requests that could have made this traffic, likeliest first. */
export function requestsFor({ workspace, evidence, sender }: BlameContext): ModelRequest[] {
  // Arguments that are gathered beforehand look like a request of their own.
  const ofSdks = requestsOf(workspace).filter(({ api }) => api !== undefined);
  const sent = new Set(ofSdks.map(({ messages }) => messages));
  const requests = requestsOf(workspace)
    // A library such as LiteLLM takes one format and sends another.
    .filter((request) => !request.api || request.api === evidence.api || sender.recorded.includes(request))
    .filter(({ api, messages }) => api || !messages || !sent.has(messages))
    .filter(({ node }) => !sender.isInOtherProgram(node.file));
  const recorded = requests.filter((request) => sender.recorded.includes(request));
  // Where the SDK's own call is known, the other calls of an SDK did not send this. A wrapper or an agent may lead to it.
  const isKnown = recorded.some(({ isGuessed }) => !isGuessed);
  const possible = requests.filter(
    (request) => !isKnown || recorded.includes(request) || request.isGuessed || request.isAgent,
  );
  return rankBy(possible, (request) => {
    const { model } = endpointOf(request);
    const seen = evidence.model;
    const isSameModel = Boolean(model && seen && (seen.includes(model) || model.includes(seen)));
    const isOtherModel = Boolean(model && seen) && !isSameModel;
    const isSameProvider =
      !request.isGuessed && Boolean(model) && providerOf({ model }) === providerOf({ model: seen });
    return [
      recorded.includes(request) && !request.isGuessed,
      !isOtherModel,
      Boolean(request.hasUnseenOptions || isConversation(request)),
      request.api !== undefined || isSameProvider,
      recorded.includes(request),
      sender.distanceTo([request.node.file.path]),
      isSameModel,
      !request.node.file.isExample,
    ];
  }).slice(0, MAX_REQUESTS);
}

/** The pairs and assignments that give a key its value. */
export function settingsOf({ workspace }: BlameContext, key: string): Node[] {
  const files = workspace.filesWith(key).filter((file) => !file.isTest);
  const words = files.slice(0, MAX_FILES).flatMap((file) => file.occurrences(key));
  return words.flatMap((word) => {
    const setting = word.closest(({ kind }) => kind === 'pair' || kind === 'assignment');
    const target = setting && targetOf(setting);
    if (!setting || !target?.contains(word) || !valueOf(setting)) return [];
    const name = setting.kind === 'pair' ? entryOf(setting)?.key : target.kind !== 'name' && nameOf(target);
    return name === key ? [setting] : [];
  });
}
