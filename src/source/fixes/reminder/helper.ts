// Writes the function that makes the reminder.
import { bindingOf } from '../../symbols/scopes';
import type { Node } from '../../syntax/node';
import { isSelf, unwrap } from '../../syntax/shapes';
import { HOLE } from '../../syntax/strings';
import { wordsOf } from '../../syntax/words';
import { exportName, importName } from '../edit/imports';
import { addFunction } from '../edit/plan';
import { childHolding, extentOf } from '../edit/statements';
import { memberOfType } from '../edit/unused';
import * as write from '../edit/style';
import { declaration, identifier, quoted, styleOf, type Style } from '../edit/style';
import { refuse } from '../refusal';
import { loadOf, type Guard, type Load } from './carry';
import { freeName, type Reminder } from './content';
import { freeNames, reach, reachSelf, unavailable, type Work } from './reach';
import type { Subject } from './subject';
import { isLatestReminder } from './support';

export interface Recipe {
  subject: Subject;
  guards: Guard[];
  /** See `loadOf`. */
  fresh: Set<Node>;
  /** Whether it is sent only when it differs from the latest one in the history. */
  onlyChanges: boolean;
  /** Where it will be called. */
  places: Node[];
  /** The function is next to the prompt and computes the values, or next to the history and is given them. */
  computes: boolean;
}

export interface Helper {
  /** `history` gives the code for the stored messages, and is only asked where it is needed. */
  callAt(work: Work, at: Node, history: () => string): Reminder;
}

interface Parameter {
  name: string;
  type: string;
  value: Node;
}

export const [OPEN, CLOSE] = ['<system-reminder>\n', '\n</system-reminder>'];

export function defineHelper(work: Work, recipe: Recipe): Helper {
  const { subject, guards, places, computes, onlyChanges } = recipe;
  const roots = [...subject.values.map(({ node }) => node), ...guards.map(({ condition }) => unwrap(condition))];
  const origin = computes ? roots[0]! : places[0]!;
  const { file } = origin;
  const style = styleOf(file);
  const load: Load = computes ? loadOf(work, roots, recipe.fresh) : { statements: [], parameters: [], self: undefined };
  const needsLocals = (node: Node): boolean =>
    awaits(node) ||
    freeNames(node).some(
      (name) =>
        isSelf(name) ||
        ![undefined, name.file.root].includes(bindingOf(name)?.scope) ||
        bindingOf(name)?.definitions[0]?.node.closest('loop') !== undefined,
    );
  const parameters = computes
    ? load.parameters.map((name) => parameterFor(work, name))
    : valuesAsParameters(roots.filter(needsLocals), subject, style);
  const codeOf = (node: Node): string =>
    computes
      ? write.reindented(node, style.indent)
      : (parameters.find(({ value }) => value.text === node.text)?.name ??
        reach(work, node, childHolding(file.root, origin)!));
  const isAsync = computes && [...roots, ...load.statements].some(awaits);
  const owner = load.self && (load.self.closest('class') ?? unavailable(load.self.text));
  const isPrivate = owner !== undefined && places.every((place) => owner.contains(place));
  const wanted = (isPrivate && style.python ? '_' : '') + identifier([...subject.name, 'reminder'], style);
  const name = owner ? freeMember(wanted, owner) : freeName(wanted, [origin, ...places]);
  // A script's own loop may store the turn before the line that builds the prompt.
  const near = [origin, ...places]
    .filter((node) => node === origin || (node.file === file && !node.closest('function')))
    .sort((a, b) => a.start - b.start)[0]!;

  const taken = new Set(
    [...roots, ...load.statements].flatMap((node) =>
      node.all('name').flatMap(({ text, field }) => (field === 'attribute' ? [] : [text])),
    ),
  );
  for (const parameter of parameters) taken.add(parameter.name);
  const local = (wish: string): string =>
    taken.has(wish) ? local(`${wish}${style.python ? '_text' : 'Text'}`) : (taken.add(wish), wish);
  const history = onlyChanges ? local('history') : undefined;
  const all = [...parameters, ...(history ? [{ name: history, type: 'unknown' }] : [])];
  const signature = [
    ...(owner && style.python ? [load.self!.text] : []),
    ...all.map((each) =>
      each.type && (style.typed || each.type !== 'unknown') ? `${each.name}: ${each.type}` : each.name,
    ),
  ].join(', ');
  const isShared = !owner && places.some((place) => place.file !== file);
  const head = style.python
    ? `${isAsync ? 'async ' : ''}def ${name}(${signature})${/\) -> /.test(file.text) ? ' -> str' : ''}:`
    : `${isShared ? exportName(work.plan, file, name) : isPrivate && style.typed ? 'private ' : ''}${isAsync ? 'async ' : ''}${owner ? '' : 'function '}${name}(${signature})${style.typed ? (isAsync ? ': Promise<string>' : ': string') : ''} {`;
  const about = onlyChanges
    ? 'Stored with the turn, and only when it has changed, so that the cached prefix stays the same.'
    : 'Stored with each turn, so that the cached prefix stays the same.';
  const latest = history && `${identifier(['is', 'latest', 'reminder'], style)}(${history}`;
  const body = bodyOf(recipe, load, style, { codeOf, local, latest }).map((line) => style.indent + line);
  const code = (
    style.python ? [head, `${style.indent}"""${about}"""`, ...body] : [`/** ${about} */`, head, ...body, '}']
  ).join('\n');

  if (!owner) addFunction(work.plan, near, code);
  else if (load.self!.text === 'cls' || [...roots, ...load.statements].some(hasLongString))
    unavailable(load.self!.text);
  else work.plan.addAfter(childHolding(owner.child('body')!, origin)!, `\n${code}`);
  if (onlyChanges) isLatestReminder(work.plan, near);

  return {
    callAt(current, at, historyCode) {
      const callee = owner ? `${reachSelf(current, load.self!, at)}.${name}` : importName(current.plan, name, file, at);
      const args = [...parameters.map(({ value }) => reach(current, value, at)), ...(history ? [historyCode()] : [])];
      // An object that is only made for the prompt would be made again for one of its keys.
      if (computes && args.some((arg) => arg.startsWith('{'))) unavailable(parameters[0]!.name);
      const call = `${isAsync ? 'await ' : ''}${callee}(${args.join(', ')})`;
      const fn = at.closest('function');
      if (/\bawait\b/.test(call) && (fn ? !/^[\w\s]*\basync\b/.test(fn.text) : style.python)) {
        refuse("The value needs `await`, and the function that stores the user's turn is not async.");
      }
      return { code: call, optional: onlyChanges || guards.length > 0 };
    },
  };
}

interface Names {
  codeOf(node: Node): string;
  local(wish: string): string;
  /** The start of the call that looks in the history. */
  latest: string | undefined;
}

function bodyOf({ subject, guards, onlyChanges }: Recipe, load: Load, style: Style, names: Names): string[] {
  const { python, end } = style;
  const empty = quoted('', style);
  const choose = (condition: string, yes: string, no: string): string =>
    python ? `${yes} if ${condition} else ${no}` : `${condition} ? ${yes} : ${no}`;
  const test = ({ condition, holds }: Guard, wanted: boolean): string => {
    const code = names.codeOf(unwrap(condition));
    if (holds === wanted) return code;
    return /^(!|not )[\w.]+$/.test(code)
      ? code.replace(/^(!|not )/, '')
      : (python ? 'not ' : '!') + write.operand(unwrap(condition), code);
  };
  // A section that has become empty is news too, or the model would go on believing the last one.
  const last = guards.at(-1);
  const isAboutValue = (guard: Guard): boolean =>
    freeNames(guard.condition).some((name) =>
      subject.values.some(({ node }) => freeNames(node).some(({ text }) => text === name.text)),
    );
  const emptiness =
    onlyChanges && last && isAboutValue(last) && load.statements.every(({ start }) => start < last.condition.start)
      ? last
      : undefined;

  const steps = [
    ...load.statements.map((statement) => ({
      at: statement.start,
      lines: [...commentsAbove(statement), write.reindented(statement, style.indent).replace(/^export /, '')],
    })),
    ...guards
      .filter((guard) => guard !== emptiness)
      .map((guard) => ({
        at: guard.condition.start,
        lines: python
          ? [`if ${test(guard, false)}:`, `${style.indent}return ${empty}`]
          : [`if (${test(guard, false)}) return ${empty}${end}`],
      })),
  ];
  const lines = steps.sort((a, b) => a.at - b.at).flatMap((step) => step.lines);
  const texts = (OPEN + subject.text + CLOSE).split(HOLE);
  const holes = subject.values.map(({ node, format }) => {
    const code = names.codeOf(node);
    if (write.fitsTemplate(code, style) && (code.length <= 40 || emptiness)) return code + format;
    const name = names.local(subject.kind === 'clock' ? 'now' : identifier(subject.name, style));
    lines.push(declaration(name, emptiness ? choose(test(emptiness, true), code, empty) : code, style));
    return name + format;
  });
  const text = write.template(
    texts.flatMap((part, index) => (index ? [holes[index - 1]!, part] : [part])),
    style,
  );
  if (!names.latest) return [...lines, `return ${text}${end}`];

  const reminder = names.local('reminder');
  const none = quoted(`${texts[0]!}(none)${texts.length === 2 ? texts[1]! : CLOSE}`, style);
  lines.push(declaration(reminder, text, style));
  if (emptiness)
    lines.splice(
      -1,
      1,
      ...(python
        ? [
            `if ${test(emptiness, true)}:`,
            style.indent + lines.at(-1)!,
            'else:',
            style.indent + declaration(reminder, none, style),
          ]
        : [
            `const ${reminder} = ${test(emptiness, true)}`,
            `${style.indent}? ${text}`,
            `${style.indent}: ${none}${end}`,
          ]),
    );
  return [
    ...lines,
    `return ${choose(`${names.latest}, ${quoted(texts[0]!, style)}, ${reminder})`, empty, reminder)}${end}`,
  ];
}

function parameterFor({ plan }: Work, name: Node): Parameter {
  const { type, path, node, value } = bindingOf(name)!.definitions[0]!;
  if (!styleOf(name.file).typed)
    return { name: name.text, type: /^(str|int|float|bool)$/.exec(type?.text ?? '')?.[0] ?? '', value: name };
  const written = type?.children[0];
  const inferred = value && !path.length ? { string: 'string', number: 'number' }[value.type] : undefined;
  const isGeneric = node.closest('function')?.child('type_parameters') !== undefined;
  if ((!written && !inferred) || isGeneric || bindingOf(name)!.definitions.length > 1) unavailable(name.text);

  const member = path.length === 1 ? memberOfType(type, path[0]!) : undefined;
  if (written) plan.use(member ?? written);
  const own = member?.child('type')?.children[0]?.text;
  const keys = own ? '' : path.map((key) => `[${quoted(key, styleOf(name.file))}]`).join('');
  const isOptional = (!path.length && node.type === 'optional_parameter') || /^\w+\?/.test(member?.text ?? '');
  return {
    name: name.text,
    type: (own ?? written?.text ?? inferred!) + keys + (isOptional ? ' | undefined' : ''),
    value: name,
  };
}

function valuesAsParameters(roots: Node[], subject: Subject, style: Style): Parameter[] {
  const distinct = [...new Map(roots.map((node) => [node.text, node])).values()];
  const names = new Set<string>();
  return distinct.map((value) => {
    const own = /^(name|member)$/.test(value.kind)
      ? wordsOf(value).split(' ')
      : subject.kind === 'clock'
        ? ['now']
        : subject.name;
    let name = identifier(own, style);
    for (let count = 2; names.has(name); count++) name = identifier(own, style) + count;
    names.add(name);
    return { name, type: 'unknown', value };
  });
}

function awaits(code: Node): boolean {
  let found = false;
  code.walk((node) => {
    found ||= /^await(_expression)?$/.test(node.type) || /^(async (for|with)|for await)\b/.test(node.text.slice(0, 10));
    return node.kind !== 'function';
  });
  return found;
}

/** Indenting it to fit a class would change its text. */
function hasLongString(code: Node): boolean {
  return code.all('string').some(({ text }) => text.includes('\n'));
}

function commentsAbove(statement: Node): string[] {
  const { file, start } = extentOf(statement);
  return file.text
    .slice(start, statement.start)
    .split('\n')
    .flatMap((line) => line.trim() || []);
}

function freeMember(name: string, owner: Node): string {
  return owner.symbols.members({ kind: 'class', node: owner }, name).length ? freeMember(`${name}2`, owner) : name;
}
