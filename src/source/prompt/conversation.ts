import type { Step } from '../flow/step';
import { traceOutline } from '../flow/trace';
import type { Request } from '../frameworks/framework';
import { optionOf } from '../frameworks/options';
import { symbolsOf } from '../semantic/symbols';
import { loopsAround } from '../syntax/control';
import { itemsOf } from './messages';

/** Whether a request continues earlier ones: its messages come from a list that grows, or from elsewhere. */
export function isConversation(request: Request, traced?: Step[]): boolean {
  const { messages } = request;
  if (request.isAgent || optionOf(request, 'previousResponseId', 'conversation')) return true;
  if (!messages) return request.open;
  if (itemsOf(messages).every(({ many }) => !many)) return false;
  const flow = traced ?? traceOutline(messages, 200);
  const grows = ({ write }: Step): boolean =>
    write?.kind === 'insert' &&
    (loopsAround(write.node).length > 0 ||
      write.node.closest('function') !==
        symbolsOf(write.target).definitions(write.target)[0]?.node.closest('function') ||
      /assistant|extend|\.\.\./.test(write.node.text));
  const lists = flow.filter(({ node, rendered }) => !rendered && node.kind === 'list' && node.children.length > 0);
  return flow.some(grows) || !lists.length || lists.some(({ node }) => itemsOf(node).some(({ many }) => many));
}
