// Reads a message in the shapes of the Anthropic and OpenAI SDKs, the Vercel AI SDK and LangChain.
import type { Node } from '../../syntax/node';
import { callOf, entriesOf, nameOf, optionsOf, unwrap } from '../../syntax/shapes';
import { constantOf } from '../../syntax/strings';

export type Role = 'system' | 'user' | 'assistant' | 'tool';

export interface Message {
  /** The expression that gives the role, where it is not a constant. */
  role: Role | Node;
  content: Node | undefined;
}

const ROLES: [RegExp, Role][] = [
  [/^(system|developer|SystemMessage)$/i, 'system'],
  [/^(user|human|HumanMessage|UserMessage)$/i, 'user'],
  [/^(assistant|ai|model|AIMessage|AssistantMessage)$/i, 'assistant'],
  [/^(tool|function|ToolMessage|\w+_call_output)$/i, 'tool'],
];

export function readMessage(node: Node): Message | undefined {
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (node.kind === 'list') {
    const role = node.children.length === 2 ? roleNamed(node.children[0]!) : undefined;
    return role && !roleNamed(node.children[1]!) ? { role, content: node.children[1] } : undefined;
  }
  const isRecord = node.kind === 'object' || (call && /^([A-Z]|dict$)/.test(call.name));
  if (!isRecord) return undefined;
  const entries = call ? optionsOf(call) : entriesOf(node);
  const valueAt = (key: string): Node | undefined => entries.find((entry) => entry.key === key)?.value;
  const byClass = call?.name.endsWith('Message') ? roleFor(call.name) : undefined;
  if (byClass) return { role: byClass, content: valueAt('content') ?? call!.args[0] };
  const byPosition = call?.args[0] && roleNamed(call.args[0]);
  if (byPosition) return { role: byPosition, content: call.args[1] };
  const [role, type] = [valueAt('role'), valueAt('type')];
  const parts = valueAt('parts')?.children[0]?.kind === 'object' ? valueAt('parts') : undefined;
  if (role) return { role: roleNamed(role) ?? role, content: valueAt('content') ?? valueAt('text') ?? parts };
  return type && /_call_output\b/.test(type.text) ? { role: 'tool', content: undefined } : undefined;
}

export function roleIn(node: Node): Role | undefined {
  const role = readMessage(node)?.role;
  return typeof role === 'string' ? role : undefined;
}

/** The role that `'user'` or `Role.USER` stands for. */
export function roleNamed(wrapped: Node): Role | undefined {
  const node = unwrap(wrapped);
  const isEnum = node.kind === 'member' && /^[A-Z]/.test(node.text);
  return roleFor(isEnum ? nameOf(node) : (constantOf(node) ?? ''));
}

function roleFor(name: string): Role | undefined {
  return ROLES.find(([pattern]) => pattern.test(name))?.[1];
}
