// The places in the code that could have made the requests of a finding.
import { literalOf } from '../flow/precision';
import { traceOutline } from '../flow/trace';
import { mayHoldRequest, requestCallsIn, requestOf, type Request } from '../prompt/requests';
import { isConversation, isForClaude } from '../lint/rules/no-breakpoint';
import type { Node } from '../syntax/node';
import { entryOf, nameOf, targetOf, valueOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Inquiry } from './candidate';

const MAX_REQUESTS = 40;

/** The requests that could have made this traffic, likeliest first, scored up to 1. */
export function requestsFor({ workspace, evidence, sender }: Inquiry): { request: Request; score: number }[] {
  const files = workspace.files().filter((file) => file.grammar && !file.isTest && mayHoldRequest(file));
  const requests = files.flatMap(requestCallsIn).flatMap((node) => requestOf(node) ?? []);
  // Arguments that are gathered beforehand look like a request of their own.
  const sent = new Set(requests.flatMap(({ api, messages }) => (api && messages) || []));
  return requests
    .filter(({ api, messages }) => api || !messages || !sent.has(messages))
    .filter(({ api }) => !api || api === evidence.api)
    .map((request) => {
      const model = request.options.get('model');
      const named = model && constantOf(literalOf(model));
      const sameModel =
        !named || !evidence.model ? 0.8 : evidence.model.includes(named) || named.includes(evidence.model) ? 1 : 0.5;
      const sameApi = request.api || (evidence.api === 'anthropic' && isForClaude(request)) ? 1 : 0.7;
      const converses =
        request.open || (request.messages && isConversation(request, traceOutline(request.messages, 100)));
      const { isExample } = request.node.file;
      const place = (isExample ? 0.8 : 1) * sender.nearness([request.node.file.path]);
      return { request, score: sameModel * sameApi * (converses ? 1 : 0.7) * place };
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
