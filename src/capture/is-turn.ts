import { asArray, at, type JsonObject } from '../core/base/json';
import { withoutQuery } from './endpoints';

const PROMPT_FIELDS = ['model', 'messages', 'input', 'prompt', 'contents'];

/** Chat services, MCP servers and an agent's own routes have these paths too. */
const COMMON_PATH = /\/(?:messages|responses|interactions|chat|generate)\/?$/;
/** These serve any kind of model, such as one for images. */
const ANY_MODEL_PATH = /(?:awPredict|\/invoke[\w-]*)\/?$/;

export function isCommonPath(path: string): boolean {
  return COMMON_PATH.test(withoutQuery(path));
}

/** Whether a body that was posted to a turn's path is a prompt. */
export function isTurn(path: string, body: JsonObject): boolean {
  if (ANY_MODEL_PATH.test(withoutQuery(path))) return 'messages' in body;
  if (!isCommonPath(path)) return PROMPT_FIELDS.some((field) => field in body);
  if (typeof body.model === 'string') return true;
  // A stored prompt, a thread or a hosted agent can stand for the model.
  const hasPrompt =
    ['input', 'prompt', 'thread'].some((field) => field in body) || at(asArray(body.messages)[0], 'role');
  return /\/v\d\w*\/\w+\/?$/.test(withoutQuery(path)) && Boolean(hasPrompt);
}
