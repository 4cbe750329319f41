// Works back from a request's messages to every place that puts a user turn or a tool result among them.
import { definitionsIn } from '../../semantic/scopes';
import { conditionsAround, loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import * as shapes from '../../syntax/shapes';
import { callAround, callOf, callOn, memberOf, unwrap, wrapped, type Call } from '../../syntax/shapes';
import { refuse } from '../../edit/refusal';
import { originsOf, parameterOf, passedBy, type Callers } from '../trace/backward';
import type { Route } from '../trace/forward';
import { readMessage, roleNamed, type Role } from '../trace/messages';
import { leadsTo, type Sending } from '../trace/request';
import { isWritten, usesAnywhere } from '../trace/uses';
import { holdsToolResults, shapeOf } from './content';

/** A push or an assignment. */
export interface Write {
  node: Node;
  list: Node;
  /** Whether what the list held before stays in it. */
  adds: boolean;
  /** Set for a window, which is no write but also lies on the way to the request. */
  trims?: boolean;
}

export interface Entry {
  role: 'user' | 'tool';
  /** The message, or the call of a helper that makes or adds it. */
  message: Node;
  /** Absent for a tool message that cannot hold text. */
  content: Node | undefined;
  /** The writes that take it to the request, from the request backwards. */
  writes: Write[];
  /** The call of a helper that does the last write. */
  via?: Node | undefined;
  /** Made anew for each request, from a record of an earlier turn. */
  isReplay?: boolean;
}

export interface History {
  request: Sending;
  entries: Entry[];
  /** The variables, fields and calls that the messages come from. */
  lists: Node[];
  /** Some messages come from where they cannot be seen. */
  isOpen: boolean;
  /** Where old messages are left out: of a copy, or of the list itself. */
  trimmed: 'never' | 'copy' | 'itself';
  /** The newest message is taken out or rewritten as a matter of course. */
  isUndone: boolean;
  callers: Callers;
}

const COPIES_RECEIVER = /^(concat|slice|filter|copy|flat|toSpliced|get|setdefault)$/;
const COPIES_ARGUMENT =
  /^(list|tuple|deque|copy|deepcopy|structuredClone|from|concat|all|gather|chain|cast|(convert|to|trim|prune)\w*)$/;
const REPLY = /^(\w*(response|result|reply|completion)|res|resp|stream|final\w*)\b/i;
const MAX_VARIANTS = 24;

/** One history for each caller that passes its own list on the way to the request. */
export function historiesOf({ request, step }: Route): History[] {
  const entered = step.calls.flatMap((call) => call.node.symbols.callees(call.node).map((fn) => [fn, call] as const));
  const choices = [new Map(entered)];
  const histories: History[] = [];
  for (const chosen of choices) {
    if (choices.length > MAX_VARIANTS) refuse('Too many callers send their own messages with this prompt.');
    const search = new Search(request, new Map(chosen));
    if (!search.fork) histories.push(search);
    else for (const call of search.callers(search.fork)) choices.push(new Map(chosen).set(search.fork, call));
  }
  return histories;
}

/** Whether code runs on every turn, and not on an error or an undo command. */
function isRoutine(node: Node): boolean {
  const isHandler = node.closest(({ type }) => type === 'catch_clause' || type === 'except_clause') !== undefined;
  return (
    !isHandler &&
    !conditionsAround(node).length &&
    !/undo|rollback|retry|pop|remove/i.test(shapes.nameOf(node.closest('function') ?? node.file.root))
  );
}

class Search implements History {
  readonly entries: Entry[] = [];
  readonly lists: Node[] = [];
  isOpen = false;
  trimmed: History['trimmed'] = 'never';
  isUndone = false;
  /** A function whose callers have to be looked at one by one. */
  fork: Node | undefined;
  private readonly seen = new Set<Node>();
  private readonly followed = new Set<Node>();

  constructor(
    readonly request: Sending,
    private readonly chosen: Map<Node, Call>,
  ) {
    const { messages, turn, options } = request;
    const isText =
      shapeOf(messages) === 'text' || (messages === options.get('prompt') && shapeOf(messages) !== 'blocks');
    for (const content of [isText ? messages : turn]) {
      if (content) this.entries.push({ role: 'user', message: content, content, writes: [] });
    }
    if (!isText) this.list(messages, []);
  }

  readonly callers: Callers = (fn) => (this.chosen.has(fn) ? [this.chosen.get(fn)!] : fn.symbols.callSites(fn));

  private list(expression: Node, writes: Write[]): void {
    const node = unwrap(expression);
    if (this.seen.has(node) || this.seen.add(node).size > 2000) return;
    const call = callOf(node);
    if (node.kind === 'list' || node.kind === 'spread') {
      for (const child of node.children) this.item(child, writes, node.kind === 'spread');
    } else if (node.kind === 'comprehension') {
      this.mapped(node.children.slice(0, 1), node.children[1]?.child('right'), writes);
    } else if (node.kind === 'ternary' || node.kind === 'binary') {
      for (const side of node.operator === '+' ? node.children : originsOf(node)) this.list(side, writes);
    } else if (node.kind === 'name' || memberOf(node)) this.variable(node, writes);
    else if (call) this.result(call, writes);
    else if (node.kind === 'index') {
      const isWindow = /.:|:./.test(node.children.at(-1)!.text);
      this.list(node.children[0]!, isWindow ? this.window(node, writes) : writes);
    }
  }

  private window(node: Node, writes: Write[]): Write[] {
    const write = writes.at(-1);
    if (this.trimmed !== 'itself') this.trimmed = write?.adds && write.node.kind === 'assignment' ? 'itself' : 'copy';
    return [...writes, { node, list: node, adds: false, trims: true }];
  }

  private result(call: Call, outer: Write[]): void {
    const { node, name, receiver, args } = call;
    const callees = node.symbols.callees(node);
    const isWindow = (name === 'slice' && args.length > 0) || /^_?(trim|prune|truncate)/.test(name);
    const writes = isWindow ? this.window(node, outer) : outer;
    if (name === 'deque') this.trimmed = 'itself';
    if (callees.length) {
      this.lists.push(node);
      for (const fn of callees) if (!this.chosen.has(fn)) this.chosen.set(fn, call);
      for (const value of callees.flatMap(shapes.returnsOf)) this.list(value, writes);
    } else if (receiver && /^(map|flatMap)$/.test(name)) {
      const fn = args[0]?.kind === 'function' ? args[0] : args[0] && node.symbols.definitions(args[0])[0]?.value;
      this.mapped(fn ? shapes.returnsOf(fn) : [], receiver, writes);
    } else if ((receiver && COPIES_RECEIVER.test(name)) || COPIES_ARGUMENT.test(name)) {
      if (receiver && COPIES_RECEIVER.test(name)) this.list(receiver, writes);
      if (COPIES_ARGUMENT.test(name)) for (const arg of args) this.item(arg, writes, !readMessage(arg));
    } else if (!/^(Map|dict|defaultdict|field|Field)$/.test(name)) {
      this.lists.push(node);
      this.isOpen ||= !REPLY.test(node.text);
    }
  }

  private variable(node: Node, writes: Write[]): void {
    if (REPLY.test(node.text) && node.kind !== 'name') return;
    this.lists.push(node);
    const definitions = node.symbols.definitions(node);
    for (const { kind, node: place, target, value, path } of definitions) {
      if (kind === 'parameter') {
        const fn = place.closest('function')!;
        if (this.callers(fn).length > 1) this.fork ??= fn;
        this.isOpen ||= !this.callers(fn).length;
      } else if (value && !path.length && (kind === 'value' || kind === 'append') && value.kind !== 'function') {
        const adds = kind === 'append' || value.all(target.kind).some(({ text }) => text === target.text);
        this.list(value, [...writes, { node: place, list: target, adds }]);
      }
    }
    const origins = this.fork ? [] : originsOf(node, this.callers);
    this.isOpen ||= !origins.length;
    for (const origin of origins) this.list(origin, writes);
    for (const use of [node, ...usesAnywhere(node)]) this.onward(use, writes);
  }

  /** Looks at what is done with a list under another name, or in a function that it is passed to. */
  private onward(list: Node, writes: Write[]): void {
    const outer = wrapped(list);
    const parent = outer.parent;
    if (!parent || this.followed.has(outer)) return;
    this.followed.add(outer);
    const [method, call, assignment] = [callOn(outer), callAround(outer), outer.closest('assignment')];
    const value = assignment && shapes.valueOf(assignment);
    if (value?.contains(outer) && shapes.targetOf(assignment!)?.text === list.text) {
      this.list(value, [...writes, { node: assignment!, list, adds: true }]);
    } else if (method) {
      const written = [...writes, { node: method.node, list, adds: true }];
      if (/^(shift|splice|popleft)$/.test(method.name) || (method.name === 'pop' && method.args.length > 0))
        this.trimmed = 'itself';
      this.isUndone ||= method.name === 'pop' && !method.args.length && isRoutine(method.node);
      if (/^(push|append|extend)$/.test(method.name)) this.added(method, written);
      else if (method.name === 'set' && method.args[1]) this.list(method.args[1], written);
      else if (/^(get|setdefault)$/.test(method.name)) this.onward(method.node, writes);
    } else if (parent.kind === 'index' && parent.children[0] === outer) {
      if (parent.parent?.type === 'delete_statement') this.trimmed = 'itself';
      const slot = parent.parent && memberOf(parent.parent)?.name === 'content' ? parent.parent : parent;
      this.isUndone ||=
        /-\s*\d/.test(parent.children.at(-1)!.text) &&
        isWritten(slot) &&
        slot.parent!.operator !== '+=' &&
        isRoutine(slot);
      if (!isWritten(parent)) this.onward(parent, writes);
      else if (value) this.list(value, [...writes, { node: assignment, list: parent, adds: true }]);
    } else if (value === outer) {
      this.list(shapes.targetOf(assignment!)!, writes);
    } else if (/^(\?\?|\|\||or)$/.test(parent.operator ?? '')) this.onward(parent, writes);
    else if (parent.kind === 'return' || outer.field === 'body') {
      const fn = outer.closest('function');
      for (const each of fn ? fn.symbols.callSites(fn) : []) this.onward(each.node, writes);
    } else if (call) {
      for (const parameter of list.symbols.callees(call.node).flatMap(definitionsIn)) {
        if (parameter.kind !== 'parameter' || passedBy(call, parameter) !== outer) continue;
        for (const use of usesAnywhere(parameter.target)) this.onward(use, writes);
      }
    }
  }

  private added({ node, name, args }: Call, writes: Write[]): void {
    const loop = loopsAround(node).find((each) => each.child('right') && !leadsTo(each, this.request));
    if (loop && name !== 'extend') this.mapped(args, loop.child('right'), writes);
    else for (const arg of args) this.item(arg, writes, name === 'extend');
  }

  /** Messages that are made for each item of a list: tool results, or else another form of that list. */
  private mapped(messages: Node[], source: Node | undefined, writes: Write[]): void {
    const before = this.entries.length;
    for (const message of messages) this.item(message, writes, false);
    const made = this.entries.slice(before);
    if (made.some(({ role }) => role === 'tool') && !made.some(({ role }) => role === 'user')) return;
    for (const entry of made) entry.isReplay = true;
    if (source) this.list(source, writes);
  }

  private item(node: Node, writes: Write[], isList: boolean): void {
    if (isList || node.kind === 'spread') this.list(node, writes);
    else this.message(node, writes, {}, 0);
  }

  private message(expression: Node, writes: Write[], context: { via?: Node; maker?: Call }, depth: number): void {
    const node = unwrap(expression);
    const message = readMessage(node);
    const call = callOf(node);
    const add = (role: Role | undefined, entry: Omit<Entry, 'role' | 'writes'>): void => {
      const isResult = role === 'user' && entry.content !== undefined && holdsToolResults(entry.content);
      if (role === 'tool') this.entries.push({ ...entry, role, content: undefined, writes });
      else if (role === 'user' && entry.content)
        this.entries.push({ ...entry, role: isResult ? 'tool' : role, writes });
    };
    if (!message) {
      if (depth > 5) return;
      // LangChain's tools answer a call with a tool message.
      if (call && /invoke$/.test(call.name) && /tool/i.test(call.callee.text))
        add('tool', { message: node, content: undefined });
      const parameter = parameterOf(node);
      const fn = parameter?.node.closest('function');
      for (const each of fn ? (context.maker ? [context.maker] : fn.symbols.callSites(fn)) : []) {
        const passed = passedBy(each, parameter!);
        if (passed) this.message(passed, writes, { via: context.via ?? each.node }, depth + 1);
      }
      for (const origin of fn ? [] : originsOf(node))
        this.message(origin, writes, { ...context, maker: call ?? context.maker }, depth + 1);
      return;
    }
    const { role, content } = message;
    const [roleParameter, contentParameter] = [
      typeof role === 'string' ? undefined : parameterOf(role),
      content && parameterOf(content),
    ];
    const fn = (roleParameter ?? contentParameter)?.node.closest('function');
    const maker =
      fn && context.maker && node.symbols.callees(context.maker.node).includes(fn) ? context.maker : undefined;
    if (!roleParameter && !maker)
      return add(typeof role === 'string' ? role : undefined, { message: node, content, via: context.via });
    for (const each of maker ? [maker] : fn!.symbols.callSites(fn!)) {
      const named = roleParameter && (passedBy(each, roleParameter) ?? roleParameter.value);
      const passed = contentParameter ? passedBy(each, contentParameter) : undefined;
      add(named ? roleNamed(named) : (role as Role), {
        message: each.node,
        content: passed,
        via: maker ? context.via : each.node,
      });
    }
  }
}
