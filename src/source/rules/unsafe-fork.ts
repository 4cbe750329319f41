import { chainOf, trace, type Step } from '../flow/trace';
import { isHistoryName, messageOf } from '../prompt/messages';
import { requestCallsIn, requestOf, type Request } from '../prompt/requests';
import type { Site } from '../site';
import type { Node } from '../syntax/node';
import { wordsOf } from '../syntax/words';
import { siteAt } from './report';

const SUMMARY_NAME = /\b(summari[sz]\w*|summary (system|prompt|instructions?)|compact\w*|compress\w*|condense\w*)\b/;
const SUMMARY_TEXT =
  /\b(summari[sz]\w+|compress\w*|condens\w+|compact\w*|(write|create|produce|provide) an? (\w+ )?summary)\b[^]{0,80}\b(conversation|chat|history|dialog|transcript|messages|session|above|so far)|\bconversation summari[sz]er/i;

/** A summary call that sends the history again behind a prefix of its own, so that none of it is read from the cache. */
export function unsafeFork(request: Request, flow: Step[]): Site[] {
  const own = flow.filter((step) => chainOf(step).every(({ write }) => write?.kind !== 'parameter'));
  const histories = own.filter(
    ({ node, path }) => node.kind !== 'string' && isHistoryName(node) && !isMessageText(path) && isWhole(node, own),
  );
  const system = systemOf(request, own);
  const systemFlow = system ? trace(system, 100) : [];
  const asksSummary = (steps: Step[]): boolean =>
    steps.some(({ node }) => node.kind === 'string' && SUMMARY_TEXT.test(node.text.slice(0, 300)));
  const isOwnSystem =
    asksSummary(systemFlow.slice(0, 12)) || systemFlow.slice(0, 4).some(({ node }) => SUMMARY_NAME.test(wordsOf(node)));
  const lastAsks = asksSummary(own.filter(({ frame, write }) => !frame && write?.kind !== 'insert'));
  if (!histories.length || !(isOwnSystem || lastAsks || SUMMARY_NAME.test(wordsOf(request.node.closest('function')))))
    return [];
  const cure =
    'Send the same tools, system prompt and messages as the conversation, and ask for the summary in one more user turn.';
  const site = (node: Node, severity: Site['severity'], fault: string): Site[] => [
    {
      ...siteAt(
        node,
        'unsafe-fork',
        severity,
        `This summary call ${fault}, so none of the history is read from the cache. ${cure}`,
      ),
      related: node === request.node ? [] : [{ ...request.node.span, message: 'This is the request.' }],
    },
  ];
  if (histories.every(({ rendered }) => rendered)) {
    return isOwnSystem || lastAsks ? site(system ?? request.node, 'info', 'sends the history as text of its own') : [];
  }
  if (system && isOwnSystem) return site(system, 'warning', 'has a system prompt of its own');
  const main = requestCallsIn(request.node.file).flatMap((node) => (node !== request.node && requestOf(node)) || []);
  const missing = ['tools', 'system', 'instructions'].find(
    (key) => !request.options.has(key) && main.length > 0 && main.every(({ options }) => options.has(key)),
  );
  return missing && !request.open ? site(request.node, 'warning', `leaves out the conversation's \`${missing}\``) : [];
}

/** The system prompt of a request: an option, or its first message. */
export function systemOf({ options }: Request, flow: Step[]): Node | undefined {
  const key = [...options.keys()].find((name) => /^(system|system_?[pP]rompt|instructions)$/.test(name));
  if (key) return options.get(key);
  return flow.map(({ node }) => messageOf(node)).find((message) => message?.role === 'system')?.content;
}

function isMessageText(path: string[]): boolean {
  return path.some((key) => /^\d+$/.test(key));
}

/** A variable called `messages` that is put together right here is the request's list, not a history. */
function isWhole(node: Node, flow: Step[]): boolean {
  return !flow.some(
    ({ next, write, node: part }) =>
      next?.node === node && write?.kind === 'value' && /^(list|binary)$/.test(part.kind) && part.children.length > 0,
  );
}
