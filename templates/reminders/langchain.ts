import { coerceMessageLikeToMessage, SystemMessage } from '@langchain/core/messages';
import type { BaseMessage, BaseMessageLike } from '@langchain/core/messages';
import type { BasePromptValueInterface } from '@langchain/core/prompt_values';
import { RunnableLambda } from '@langchain/core/runnables';
import { dueReminders, lift, type Sections } from './core';

type MessageList = BaseMessageLike[] | BasePromptValueInterface;
type MoveReminders = (prompt: MessageList) => BaseMessage[];

interface AgentRequest {
  systemMessage: BaseMessage;
  messages: BaseMessage[];
}

/** Moves tagged text to the newest message, whose metadata keeps it so that later requests repeat it. */
export function withMessageReminders(prompt: MessageList): BaseMessage[] {
  const [messages, sections] = liftFromMessages(prompt);
  const newest = messages.filter(isInput).pop();
  const reminders = dueReminders(sections, messages.map(keptOn), newest?.getType() === 'tool');
  if (newest && reminders) {
    newest.response_metadata = { ...newest.response_metadata, reminders: `${keptOn(newest)}\n${reminders}`.trim() };
  }
  return messages.map((message) => withAdded(message, keptOn(message)));
}

/** Moves tagged text to the end of this one request. */
export function withTrailingMessageReminders(prompt: MessageList): BaseMessage[] {
  const [messages, sections] = liftFromMessages(prompt);
  const newest = messages.map(isInput).lastIndexOf(true);
  const reminders = dueReminders(sections, [], false);
  return messages.map((message, index) => (index === newest ? withAdded(message, reminders) : message));
}

/** Does the same for each model call of an agent. List it last, so that it sees the finished prompt. */
export function reminderMiddleware(move: MoveReminders): {
  name: string;
  wrapModelCall<Request extends AgentRequest, Reply>(request: Request, handler: (request: Request) => Reply): Reply;
} {
  return {
    name: 'Reminders',
    wrapModelCall(request, handler) {
      const [systemMessage, ...messages] = move([request.systemMessage, ...request.messages]);
      return handler({ ...request, systemMessage, messages });
    },
  };
}

/** Does the same for the `prompt` of `createReactAgent`. */
export function reminderPrompt<State extends { messages: BaseMessage[] }, Config>(
  prompt: string | BaseMessage | ((state: State, config: Config) => MessageList | Promise<MessageList>),
  move: MoveReminders,
): RunnableLambda<State, BaseMessage[]> {
  return RunnableLambda.from(async (state: State, config) => {
    if (typeof prompt === 'function') return move(await prompt(state, config as Config));
    return move([typeof prompt === 'string' ? new SystemMessage(prompt) : prompt, ...state.messages]);
  });
}

function liftFromMessages(prompt: MessageList): [BaseMessage[], Sections] {
  const sections: Sections = new Map();
  const messages = Array.isArray(prompt) ? prompt.map(coerceMessageLikeToMessage) : prompt.toChatMessages();
  const lifted = messages.map((message) =>
    message.getType() === 'system' ? withContent(message, lift(message.content, sections)) : message,
  );
  return [lifted, sections];
}

function isInput(message: BaseMessage): boolean {
  return message.getType() === 'human' || message.getType() === 'tool';
}

function keptOn(message: BaseMessage): string {
  return (message.response_metadata as { reminders?: string } | undefined)?.reminders ?? '';
}

function withAdded(message: BaseMessage, reminders: string): BaseMessage {
  const { content } = message;
  if (!reminders) return message;
  // A part of its own stays behind a cache breakpoint on the last one.
  return withContent(
    message,
    Array.isArray(content) ? [...content, { type: 'text', text: reminders }] : `${content}\n\n${reminders}`,
  );
}

function withContent(message: BaseMessage, content: unknown): BaseMessage {
  return Object.assign(Object.create(Object.getPrototypeOf(message) as object) as BaseMessage, message, { content });
}
