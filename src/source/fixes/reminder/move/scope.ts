// Writes an expression so that it means the same at another place.
import { refuse } from '../../../edit/refusal';
import { requestsWith } from '../../../prompt/routes';
import { callSitesOf, isSearchedFully } from '../../../semantic/call-graph';
import { bindingOf, lookup, type Binding, type Definition } from '../../../semantic/scopes';
import { definitionsOf } from '../../../semantic/symbols';
import { readsOf } from '../../../semantic/uses';
import { workspaceOf } from '../../../semantic/workspace';
import { parenthesesFor, keyOfShorthand, replacement, type CodeChange } from '../../../syntax/change';
import { isPython } from '../../../syntax/file';
import { dialectOf } from '../../../syntax/languages/dialect';
import { indentOf, statementOf } from '../../../syntax/layout';
import {
  argumentFor,
  bodyAround,
  callAround,
  callOf,
  callOn,
  classOf,
  targetOf,
  isSelf,
  memberOf,
  nameOf,
  unwrap,
  valueAt,
} from '../../../syntax/shapes';
import type { CallNode, Import, Node } from '../../../syntax/tree';
import { quote } from '../../../syntax/words';
import { codeOf } from '../../../edit/statements';
import { usesAsValue } from '../turn/uses';
import type { CrossFileNames } from './exports';
import { checkRepeatable, dependenciesOf, freeNamesIn, isParameter } from './dependencies';

/** How many calls an argument is followed through. */
const MAX_CALLS = 3;

/** One place that gets the reminder. */
export class Destination {
  /** The statements further down its function that have to come before it. */
  readonly hoisted = new Set<Node>();

  constructor(
    readonly at: Node,
    private readonly crossFileNames: CrossFileNames,
    /** The parameters that the prompt's builder loses, so that their arguments move and are not copied. */
    private readonly dropped: Set<Binding>,
  ) {}

  /** `depth`, here and below, counts the calls that have been followed from a parameter to its argument. */
  codeFor(expression: Node, depth = 0): string {
    if (/\bawait\b/.test(expression.text)) this.checkCanAwait();
    return codeOf(expression, this.changesIn(expression, depth), indentOf(statementOf(this.at)));
  }

  /** What has to change in some code for its names to hold here. */
  changesIn(code: Node, depth = 0, skipped: Node[] = []): CodeChange[] {
    const changes: CodeChange[] = [];
    for (const name of freeNamesIn(code)) {
      if (skipped.some((each) => each.contains(name))) continue;
      const field = this.fieldOfArgument(name, depth);
      if (field && name.parent) {
        changes.push(replacement(name.parent, this.argumentCode(field, bindingOf(name), depth)));
        continue;
      }
      const spelling = this.spell(name, depth);
      const key = keyOfShorthand(name);
      if (spelling !== name.text) changes.push(replacement(name, key + spelling));
    }
    return changes;
  }

  /** The code that gives a variable's value here: its name, the argument for it, or an import. */
  spell(name: Node, depth = 0): string {
    if (isSelf(name)) return this.spellSelf(name, depth);
    const binding = bindingOf(name);
    if (!binding) return name.text;
    const isVisible = name.file === this.at.file && lookup(name.text, this.at) === binding;
    if (bodyAround(name) === bodyAround(this.at) && (isVisible || !isParameter(binding))) {
      this.hoistDependenciesOf(name);
      return name.text;
    }
    if (isVisible) return name.text;
    const [definition, another] = binding.definitions;
    if (definition?.kind === 'parameter' && !another) return this.spellArgument(binding, definition, depth);
    // A top-level name of this very file is hidden here by another, or it would be visible.
    if (binding.scope !== name.file.root || name.file === this.at.file) refuseUnknown(name);
    return this.spellImported(name, definition?.import);
  }

  checkCanAwait(): void {
    const fn = this.at.closest('function');
    // Only JavaScript can wait at the top level of a file.
    const isAsync = fn ? /^(\w+\s+)*async\b/.test(fn.text) : !isPython(this.at.file);
    if (!isAsync) refuse('The text is awaited, and the message is made in a function that cannot wait.');
  }

  /** For a top-level name of another file. `imported` is where that file has it from, if it is not its own. */
  private spellImported(name: Node, imported: Import | undefined): string {
    const here = lookup(name.text, this.at)?.definitions[0]?.import;
    if (here && here.module === imported?.module && here.name === imported.name) return name.text;
    const [source] = definitionsOf(name);
    if (source?.kind !== 'value') refuseUnknown(name);
    return this.crossFileNames.spell(source.target.text, source.target.file, this.at.file);
  }

  private hoistDependenciesOf(name: Node): void {
    const own = statementOf(this.at);
    const isLater = (read: Node, writer: Node): boolean =>
      writer.end > own.start && !writer.contains(read) && bodyAround(writer) === bodyAround(own);
    for (const dependency of dependenciesOf([name], isLater)) {
      if (dependency.contains(own)) refuse(`${quote(name)} depends on the message that it would join.`);
      this.hoisted.add(dependency);
    }
    if (!this.hoisted.size && lookup(name.text, this.at) !== bindingOf(name)) {
      refuseUnknown(name);
    }
    const loop = bindingOf(name)?.definitions.find(({ kind }) => kind === 'element')?.node;
    if (loop?.contains(name) && !loop.contains(this.at)) refuse(`${quote(name)} has its value only inside its loop.`);
  }

  private spellSelf(self: Node, depth: number): string {
    const owner = self.closest('class');
    if (owner && owner === this.at.closest('class')) return self.text;
    const method = self.closest((node) => node.kind === 'function' && classOf(node) !== undefined);
    const receiver = method && this.relevantCall(method, depth).receiver;
    if (!receiver) refuseUnknown(self);
    checkRepeatable(receiver);
    return this.codeFor(receiver, depth + 1);
  }

  private spellArgument(binding: Binding, { node, path, value }: Definition, depth: number): string {
    const given = argumentFor(this.relevantCall(binding.scope, depth), binding.scope, node);
    const [key] = path;
    const isLiteral = given !== undefined && key !== undefined && unwrap(given).kind === 'object';
    const argument = (isLiteral ? valueAt(unwrap(given), key) : given) ?? (key ? undefined : value);
    if (/^(\*|\.\.\.)/.test(node.text)) refuseUnknown(node);
    if (!argument) return dialectOf(this.at.file).nothing;
    const members = path.slice(isLiteral ? 1 : 0).map((member) => `.${member}`);
    return this.argumentCode(argument, binding, depth) + members.join('');
  }

  private argumentCode(argument: Node, parameter: Binding | undefined, depth: number): string {
    if (!parameter || !this.dropped.has(parameter)) checkRepeatable(argument);
    const [open, close] = /^\w+$/.test(argument.text) ? ['', ''] : parenthesesFor(argument);
    return open + this.codeFor(argument, depth + 1) + close;
  }

  /** For `options.now`, where the caller writes the options out: the value that it gives for `now`. */
  private fieldOfArgument(name: Node, depth: number): Node | undefined {
    const binding = bindingOf(name);
    const [definition, another] = binding?.definitions ?? [];
    const member = name.parent && name.parent.kind !== 'call' ? memberOf(name.parent) : undefined;
    const isForeignParameter = definition?.kind === 'parameter' && !binding?.scope.contains(this.at);
    if (!binding || !member || !isForeignParameter || another || definition.path.length) return undefined;
    const given = argumentFor(this.relevantCall(binding.scope, depth), binding.scope, definition.node);
    return given?.kind === 'object' ? valueAt(given, member.name) : undefined;
  }

  /** The call of a function that belongs to this place: the one in the same function, or the only one. */
  private relevantCall(fn: Node, depth: number): CallNode {
    const calls = [...callSitesOf(fn), ...callsThroughPartial(fn)];
    const own = calls.filter(({ node }) => bodyAround(node) === bodyAround(this.at));
    const sent = own.length > 1 ? own.filter(({ node }) => requestsWith(node).length > 0) : own;
    const candidates = own.length ? sent : calls;
    const call = new Set(candidates.map(({ node }) => node.text)).size === 1 ? candidates[0] : undefined;
    if (call && depth < MAX_CALLS) return call;
    return refuse('The text is made from arguments that are not known where the message is made.');
  }
}

function refuseUnknown(name: Node): never {
  return refuse(`${quote(name)} is not known where the message is made.`);
}

/** The calls of a variable that holds `partial(fn, …)` or `fn.bind(null, …)`, with the arguments of both. */
function callsThroughPartial(fn: Node): CallNode[] {
  return usesAsValue(fn).flatMap((mention) => {
    const partial = callOn(mention) ?? callAround(mention);
    const holder = partial?.node.parent;
    const variable = holder?.kind === 'assignment' ? targetOf(holder) : undefined;
    if (!partial || !variable || !/^(partial|bind)$/.test(partial.name)) return [];
    const calls = readsOf(variable)
      .filter((read) => read.field === 'function')
      .map((read) => callOf(read.parent))
      .filter((call) => call !== undefined);
    return calls.map((call) => ({
      ...call,
      args: [...partial.args.slice(1), ...call.args],
      keywords: [...call.keywords, ...partial.keywords],
    }));
  });
}

/** A parameter and what each call passes for it. Empty unless every mention of its function is such a call. */
export function codeOfParameter(binding: Binding): Node[] {
  const fn = binding.scope;
  const [definition] = binding.definitions;
  if (!definition || !fn.child('parameters')) return [];
  if (definition.path.length) {
    // The callers may go on passing a member of an object.
    const { target } = definition;
    const isPlainMember = target.parent?.type === 'object_pattern' && !target.parent.text.includes('...');
    return isPlainMember && target.parent.children.length > 1 ? [target] : [];
  }
  const calls = callSitesOf(fn);
  const isTested = workspaceOf(fn.file)
    .filesWith(nameOf(fn))
    .some(({ isTest }) => isTest);
  const hasSpread = calls.some(({ args }) => args.some(({ kind }) => kind === 'spread'));
  if (isTested || hasSpread || usesAsValue(fn).length || !isSearchedFully(fn)) return [];
  const given = calls.flatMap((call) => argumentFor(call, fn, definition.node) ?? []);
  return [definition.node, ...given.map((node) => (node.parent?.type === 'keyword_argument' ? node.parent : node))];
}
