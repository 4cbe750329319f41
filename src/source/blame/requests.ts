// The places in the code that could have made the requests of a finding.
import { providerOf } from '../../core/providers';
import type { Request } from '../frameworks/framework';
import { isConversation } from '../prompt/conversation';
import { endpointOf } from '../prompt/endpoint';
import { isSender, requestsOf } from '../prompt/requests';
import { entryOf, nameOf, targetOf, valueOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import type { Inquiry } from './candidate';

const MAX_REQUESTS = 40;

/** The requests that could have made this traffic, likeliest first, scored up to 1. */
export function requestsFor({ workspace, evidence, sender }: Inquiry): { request: Request; score: number }[] {
  const requests = requestsOf(workspace).filter(({ api }) => !api || api === evidence.api);
  // Arguments that are gathered beforehand look like a request of their own.
  const sent = new Set(requestsOf(workspace).flatMap(({ api, messages }) => (api && messages) || []));
  const senders = requests.filter((request) => isSender(request, evidence) && !request.isGuessed);
  return requests
    .filter(({ api, messages }) => api || !messages || !sent.has(messages))
    .map((request) => {
      if (senders.includes(request)) return { request, score: 1 };
      const { model } = endpointOf(request);
      const seen = evidence.model;
      const isSame = model && seen && (seen.includes(model) || model.includes(seen));
      const sameModel = !model || !seen ? 0.8 : isSame ? 1 : 0.5;
      const isSameProvider = !request.isGuessed && model && providerOf({ model }) === providerOf({ model: seen });
      const sameApi = request.api || isSameProvider ? 1 : 0.7;
      const place = (request.node.file.isExample ? 0.8 : 1) * sender.nearness([request.node.file.path]);
      const likeness = sameModel * sameApi * (request.open || isConversation(request) ? 1 : 0.7) * place;
      return { request, score: senders.length ? likeness / 4 : likeness };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_REQUESTS);
}

/** The pairs and assignments that give a key its value. */
export function settingsOf({ workspace }: Inquiry, key: string): Node[] {
  const files = workspace.filesWith(key).filter((file) => !file.isTest);
  const words = files.slice(0, 60).flatMap((file) => file.occurrences(key));
  return words.flatMap((word) => {
    const setting = word.closest(({ kind }) => kind === 'pair' || kind === 'assignment');
    const target = setting && targetOf(setting);
    if (!setting || !target?.contains(word) || !valueOf(setting)) return [];
    const name = setting.kind === 'pair' ? entryOf(setting)?.key : target.kind !== 'name' && nameOf(target);
    return name === key ? [setting] : [];
  });
}
