// A reminder as code: an expression, a variable, a part of a message, or a message.
import type { Api } from '../../../core/model/evidence';
import type { EditPlan } from '../../edit/plan';
import { freeName, statementBefore } from '../../edit/statements';
import { writerOf } from '../../syntax/languages';
import { dialectOf, type Text } from '../../syntax/languages/dialect';
import { statementOf } from '../../syntax/layout';
import type { Node } from '../../syntax/tree';

/** Declares a variable for the reminder above a node, and returns its name. */
export function declare(plan: EditPlan, at: Node, reminder: Text): string {
  const name = freeName('reminder', [statementOf(at)]);
  plan.add(statementBefore(at, writerOf(at.file).declaration(name, expressionFor(reminder, at))));
  return name;
}

export function expressionFor(reminder: Text, near: Node): string {
  const [only, another] = reminder;
  return typeof only === 'object' && !another ? only.code : dialectOf(near.file).text(reminder);
}

/** A part of the content of the message at `node`. */
export function textPart(node: Node, text: string, api: Api | undefined, near = node): string {
  const writer = writerOf(node.file);
  if (/\bparts\W{0,2}\s*[:=,}]/.test(node.text) && api === 'gemini') return writer.record({ text });
  const isWire = api === 'openai-responses' && node.kind === 'object';
  return writer.record({ type: writer.constant(isWire ? 'input_text' : 'text', near), text });
}

export function userMessage(near: Node, text: string, api: Api | undefined): string {
  const writer = writerOf(near.file);
  const role = writer.constant('user', near);
  return writer.record(api === 'gemini' ? { role, parts: `[${writer.record({ text })}]` } : { role, content: text });
}
