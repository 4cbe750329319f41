// What the function that makes a reminder has to be given.
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { isSelf } from '../../syntax/shapes';
import { wordsOf } from '../../syntax/words';
import type { Plan } from '../../edit/plan';
import { identifier, quoted, styleOf, type Style } from '../../edit/style';
import { memberOfType } from '../../edit/unused';
import { freeNames, unavailable } from './reach';
import type { Subject } from './subject';

export interface Parameter {
  name: string;
  /** Empty where the language or the original has none. */
  type: string;
  /** What to pass, as it is written next to the prompt. */
  value: Node;
}

/** A variable of the code around the prompt, with the type that it has there. */
export function parameterFor(plan: Plan, name: Node): Parameter {
  const { definitions } = bindingOf(name)!;
  const { type, path, node, value } = definitions[0]!;
  const style = styleOf(name.file);
  if (!style.typed)
    return { name: name.text, type: /^(str|int|float|bool)$/.exec(type?.text ?? '')?.[0] ?? '', value: name };

  const written = type?.children[0];
  const inferred = value && !path.length && /^(string|number)$/.test(value.type) ? value.type : undefined;
  const isGeneric = node.closest('function')?.child('type_parameters') !== undefined;
  if ((!written && !inferred) || isGeneric || definitions.length > 1) unavailable(name.text);
  const member = path.length === 1 ? memberOfType(type, path[0]!) : undefined;
  if (written) plan.use(member ?? written);
  const keys = path.map((key) => `[${quoted(key, style)}]`).join('');
  const code = member?.child('type')?.children[0]?.text ?? (written?.text ?? inferred!) + keys;
  const isOptional = (!path.length && node.type === 'optional_parameter') || /^\w+\?/.test(member?.text ?? '');
  return { name: name.text, type: isOptional ? `${code} | undefined` : code, value: name };
}

/** The finished values, where they cannot be computed at the top level of a file. */
export function valuesAsParameters(values: Node[], subject: Subject, style: Style): Parameter[] {
  const distinct = [...new Map(values.filter(needsLocals).map((node) => [node.text, node])).values()];
  const names = new Set<string>();
  return distinct.map((value) => {
    const wish = /^(name|member)$/.test(value.kind)
      ? identifier(wordsOf(value).split(' '), style)
      : valueName(subject, style);
    let name = wish;
    for (let count = 2; names.has(name); count++) name = wish + count;
    names.add(name);
    return { name, type: style.typed ? 'unknown' : '', value };
  });
}

export function valueName(subject: Subject, style: Style): string {
  return subject.kind === 'clock' ? 'now' : identifier(subject.name, style);
}

export function awaits(code: Node): boolean {
  let found = false;
  code.walk((node) => {
    found ||= /^await(_expression)?$/.test(node.type) || /^(async (for|with)|for await)\b/.test(node.text.slice(0, 10));
    return node.kind !== 'function';
  });
  return found;
}

function needsLocals(value: Node): boolean {
  const isLocal = (name: Node): boolean => {
    const binding = bindingOf(name);
    return (
      binding !== undefined && (binding.scope !== name.file.root || !!binding.definitions[0]!.target.closest('loop'))
    );
  };
  return awaits(value) || freeNames(value).some((name) => isSelf(name) || isLocal(name));
}
