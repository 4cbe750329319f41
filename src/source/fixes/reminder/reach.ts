// Rewrites an expression so that it has the same value at another place in the program.
import { bindingOf, lookup, type Binding, type Definition } from '../../semantic/scopes';
import { loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import { argumentFor, classOf, isSelf, memberOf, nameOf, unwrap, type Call } from '../../syntax/shapes';
import { importBinding } from '../../edit/imports';
import type { Plan } from '../../edit/plan';
import { bodyAround, isExit, statementOf } from '../../edit/statements';
import { operand, reindented } from '../../edit/style';
import type { Moved } from '../../edit/unused';
import { refuse } from '../../edit/refusal';
import { parameterOf, passedBy } from '../trace/backward';

/** A fix in the making. */
export interface Work {
  plan: Plan;
  moved: Moved;
  /** The expressions that the value passes on its way to the request. */
  way: Set<Node>;
  /** Those between a clock and the text. A clock may be read twice, which a search or a new id may not. */
  clock: Set<Node>;
}

/** `swaps` gives other code for some of the expression's parts. */
export function reach(work: Work, node: Node, at: Node, swaps = new Map<Node, string>(), depth = 0): string {
  const names = freeNames(node).filter((name) => ![...swaps.keys()].some((swapped) => swapped.contains(name)));
  const parts = [
    ...swaps,
    ...names.map((name): [Node, string] => {
      const entry = name === node ? undefined : passedEntry(name, at);
      if (!entry) return [name, reachName(work, name, at, depth, name === node)];
      return [name.parent!, operand(entry, reach(work, entry, at, undefined, depth + 1))];
    }),
  ];
  let code = node.text;
  for (const [part, text] of parts.sort(([a], [b]) => b.start - a.start)) {
    const key =
      part.type === 'shorthand_property_identifier' && part !== node && text !== part.text ? `${part.text}: ` : '';
    code = code.slice(0, part.start - node.start) + key + text + code.slice(part.end - node.start);
  }
  return code;
}

/** The names, and `this`, that some code takes from outside itself. */
export function freeNames(node: Node): Node[] {
  const names: Node[] = [];
  node.walk((each) => {
    const isKey = each.field === 'attribute' || (each.field === 'name' && each.parent?.type === 'keyword_argument');
    const isInner = bindingOf(each)?.definitions.every(({ target }) => node.contains(target));
    if (isSelf(each) || (each.kind === 'name' && !isKey && !isInner)) names.push(each);
  });
  return names;
}

export function unavailable(name: string): never {
  return refuse(`The value needs \`${name}\`, which is not available where the user's turn is stored.`);
}

/** The code for the object that `this` or `self` stands for. */
export function reachSelf(work: Work, self: Node, at: Node, depth = 0): string {
  const method = methodAround(self);
  if (method && classOf(method) === classOf(methodAround(at) ?? at)) return self.text;
  if (!method) unavailable(self.text);
  return agreed(self.text, callersNear(method, at), (call) =>
    call.receiver ? operand(call.receiver, reachPart(work, call, call.receiver, at, depth)) : unavailable(self.text),
  );
}

function reachName(work: Work, name: Node, at: Node, depth: number, isWhole: boolean): string {
  if (depth > 6) unavailable(name.text);
  if (isSelf(name)) {
    const code = reachSelf(work, name, at, depth);
    const member = name.parent?.kind === 'member' ? name.parent : undefined;
    const isHidden =
      member &&
      (nameOf(member).startsWith('#') ||
        name.symbols.definitions(member).some(({ node }) => /^(private|protected)\b/.test(node.text)));
    return isHidden && code !== name.text ? unavailable(member.text) : code;
  }
  const binding = bindingOf(name);
  if (!binding) return lookup(name.text, at) ? unavailable(name.text) : name.text;
  const definition = binding.definitions[0]!;
  if (isVisible(binding, at)) {
    work.plan.used.add(binding);
    return name.text;
  }
  if (binding.scope === name.file.root && name.file !== at.file) return importBinding(work.plan, binding, at);
  const grouped = (value: Node, code: string): string =>
    isWhole || name.parent?.field === 'arguments' ? code : operand(value, code);
  if (binding.definitions.length === 1 && definition.kind === 'parameter') {
    return agreed(name.text, callersNear(binding.scope, at), (call) => {
      const passed = passedBy(call, definition);
      const whole = argumentFor(call, binding.scope, definition.node);
      const value = passed ?? (definition.path.length ? whole : definition.value);
      if (!value || (!passed && whole && unwrap(whole).kind === 'object'))
        return whole || (!name.file.python && /\?/.test(definition.node.text)) ? 'undefined' : unavailable(name.text);
      const code = reachPart(work, call, value, at, depth);
      return passed || !definition.path.length ? grouped(value, code) : picked(value, code, definition);
    });
  }
  const { kind, value } = definition;
  if (binding.definitions.length > 1 || kind !== 'value' || !value || value.kind === 'function' || isChanged(binding))
    unavailable(name.text);
  if ((binding.references.length > 1 || !isMadeFor(name, binding)) && !canRepeat(work, value))
    return hoisted(work, binding, at);
  work.moved.set(binding, [statementOf(definition.node)]);
  const code = reach(work, value, at, undefined, depth + 1);
  return definition.path.length ? picked(value, code, definition) : grouped(value, code);
}

/** Moves a declaration up to before `at`, for a value that other code needs too and that must be made only once. */
function hoisted({ plan }: Work, binding: Binding, at: Node): string {
  const statement = statementOf(binding.definitions[0]!.node);
  const target = statement.parent!.children.find((each) => each.contains(at));
  const isReady = (name: Node): boolean =>
    isSelf(name) || [undefined, binding].includes(bindingOf(name)) || isVisible(bindingOf(name)!, at);
  const skipped = statement.parent!.children.filter(
    ({ start }) => target && start >= target.start && start < statement.start,
  );
  if (!target || target !== statementOf(at) || skipped.some(isExit) || !freeNames(statement).every(isReady))
    unavailable(binding.name);
  plan.used.add(binding);
  plan.use(statement);
  return plan.onceIn(at.file, `hoist ${statement.start}`, () => {
    plan.addBefore(target, reindented(statement, ''));
    plan.remove(statement);
    return binding.name;
  });
}

export function isVisible(binding: Binding, at: Node): boolean {
  const { node, kind } = binding.definitions[0]!;
  const isReady =
    kind === 'parameter' ||
    node.kind === 'function' ||
    node.start < statementOf(at).start ||
    bodyAround(node) !== bodyAround(at);
  return lookup(binding.name, at) === binding && isReady;
}

export function canRepeat({ clock }: Work, code: Node): boolean {
  const readsClock = [...clock].some((node) => code.contains(node));
  return !/\bawait\b|\+\+|--/.test(code.text) && (readsClock || !code.all('call').length);
}

/** Whether a variable is made anew for each use of it, and so loses nothing when it is made somewhere else. */
export function isMadeFor(use: Node, binding: Binding): boolean {
  const isNear = ({ target }: Definition): boolean =>
    bodyAround(target) === bodyAround(use) && loopsAround(use).every((loop) => loop.contains(target));
  return binding.definitions.every(isNear);
}

/** An argument or a receiver. One that makes an object must not make a second, unless it does for each prompt. */
function reachPart(work: Work, call: Call, part: Node, at: Node, depth: number): string {
  const isPerPrompt = work.way.has(call.node) || [...work.way].some((node) => part.contains(node));
  if (!isPerPrompt && !canRepeat(work, part)) unavailable(nameOf(part));
  return reach(work, part, at, undefined, depth + 1);
}

/** Whether a variable's object is filled or altered after it is made. */
function isChanged(binding: Binding): boolean {
  return binding.references.some(isChange);
}

export function isChange(reference: Node): boolean {
  let node = reference;
  while (/^(member|index)$/.test(node.parent?.kind ?? '') && node.parent!.children[0] === node) node = node.parent!;
  const isCommand =
    node !== reference &&
    node.field === 'function' &&
    /^(expression_statement|await)/.test(node.parent!.parent!.type) &&
    statementOf(node).children[0]?.kind !== 'assignment';
  return (
    isCommand ||
    node.parent?.type === 'update_expression' ||
    (node.field === 'left' && node.parent?.kind === 'assignment')
  );
}

/** For `options.now`, the value of `now` in the object literal that the only caller passes. */
function passedEntry(name: Node, at: Node): Node | undefined {
  const parameter = parameterOf(name);
  const member = memberOf(name.parent!);
  if (!parameter || member?.object !== name || name.parent!.field === 'function' || isVisible(bindingOf(name)!, at))
    return undefined;
  const [call, another] = callersNear(bindingOf(name)!.scope, at);
  return call && !another ? passedBy(call, { ...parameter, path: [...parameter.path, member.name] }) : undefined;
}

function picked(value: Node, code: string, { path }: Definition): string {
  return operand(value, code) + path.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`)).join('');
}

function methodAround(node: Node): Node | undefined {
  return node.closest((each) => each.kind === 'function' && classOf(each) !== undefined);
}

/** The calls of a function. Those in the same function as `at` are the ones that belong to its turn. */
function callersNear(fn: Node, at: Node): Call[] {
  const calls = fn.symbols.callSites(fn).filter(({ node }) => !fn.contains(node));
  const near = calls.filter(({ node }) => bodyAround(node) === bodyAround(at));
  return near.length ? near : calls;
}

function agreed(name: string, calls: Call[], codeFor: (call: Call) => string): string {
  const codes = new Set(calls.map(codeFor));
  return codes.size === 1 ? [...codes][0]! : unavailable(name);
}
