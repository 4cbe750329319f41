import { coerceMessageLikeToMessage, SystemMessage } from '@langchain/core/messages';
import type { BaseMessage, BaseMessageLike } from '@langchain/core/messages';
import { RunnableLambda } from '@langchain/core/runnables';
import { isDue, withPointers } from './core';

type Prompt = BaseMessageLike[] | { toChatMessages(): BaseMessage[] };
type ModelCall = { systemMessage: BaseMessage; messages: BaseMessage[] };

/** Adds the reminders that have changed to the newest message, in place. The prompt only points to them. */
export function keepMessageReminders(prompt: Prompt): BaseMessage[] {
  const [messages, found] = splitMessages(prompt);
  const last = messages[messages.length - 1];
  const sent = messages.map(({ content }) => content);
  const text = found.filter((each) => isDue(each, sent, last?._getType() !== 'human')).join('\n');
  if (last && text) last.content = contentWith(last, text);
  return messages;
}

/** Moves the reminders to the end of this one request. */
export function withMessageReminders(prompt: Prompt): BaseMessage[] {
  const [messages, found] = splitMessages(prompt);
  const last = messages.pop() as BaseMessage;
  const content = found.length ? contentWith(last, found.join('\n')) : last.content;
  return [
    ...messages,
    Object.assign(Object.create(Object.getPrototypeOf(last) as object) as BaseMessage, last, { content }),
  ];
}

/** Does that for each model call of an agent. List it last, so that it sees the finished prompt. */
export function reminderMiddleware(move: (prompt: Prompt) => BaseMessage[]) {
  const wrapModelCall = <R extends ModelCall, Reply>(request: R, handler: (request: R) => Reply): Reply => {
    const [systemMessage, ...messages] = move([request.systemMessage, ...request.messages]);
    return handler({ ...request, systemMessage, messages });
  };
  return { name: 'Reminders', wrapModelCall };
}

/** Does that for the `prompt` of `createReactAgent`. */
export function reminderPrompt<State extends { messages: BaseMessage[] }, Config>(
  prompt: string | BaseMessage | ((state: State, config: Config) => Prompt | Promise<Prompt>),
  move: (prompt: Prompt) => BaseMessage[],
): RunnableLambda<State, BaseMessage[]> {
  return RunnableLambda.from(async (state: State, config) => {
    if (typeof prompt === 'function') return move(await prompt(state, config as Config));
    return move([typeof prompt === 'string' ? new SystemMessage(prompt) : prompt, ...state.messages]);
  });
}

function splitMessages(prompt: Prompt): [BaseMessage[], string[]] {
  const found: string[] = [];
  const messages = Array.isArray(prompt) ? prompt.map(coerceMessageLikeToMessage) : prompt.toChatMessages();
  const stable = ({ content }: BaseMessage) => new SystemMessage({ content: withPointers(content, found) });
  return [messages.map((each) => (each._getType() === 'system' ? stable(each) : each)), found];
}

/** Of a tool's results only plain text takes more. A screenshot is a string too. */
function contentWith(message: BaseMessage, text: string): BaseMessage['content'] {
  const { content } = message;
  if (typeof content === 'string') return content.startsWith('data:') ? content : `${content}\n\n${text}`;
  return message._getType() === 'human' ? [...content, { type: 'text', text }] : content;
}
