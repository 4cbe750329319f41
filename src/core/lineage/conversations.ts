import type { Turn } from '../turns/turn';
import { isSameAgent } from './purpose';
import { titleOf } from './title';

/** `fork` leaves a thread that then goes on without it. `side` is a call such as a title, outside any thread. */
export type Thread = 'main' | 'subagent' | 'fork' | 'side';

export interface Conversation {
  /** The number of the turn that starts its main thread. */
  id: number;
  title: string;
  turns: Turn[];
}

export interface Threading {
  conversations: Conversation[];
  places: Map<Turn, { conversation: number; thread: Thread }>;
}

/** Groups turns for display. Unlike a verdict, this looks ahead: a branch is a fork once its thread goes on. */
export function threadingOf(turns: Turn[]): Threading {
  const trees = treesOf(turns);
  const withTools = [0];
  for (const { prompt } of turns) withTools.push((withTools.at(-1) ?? 0) + Math.min(prompt.tools.length, 1));
  // A dialogue without tools that runs amid an agent's turns is that agent's router or checker.
  const isAmidAgent = ({ root, turns }: Tree): boolean =>
    !root.call.hints.subagent && withTools[turns.at(-1)?.n ?? 0] !== withTools[root.n - 1];
  const isThread = (tree: Tree): boolean =>
    tree.turns.some(({ prompt }) => prompt.tools.length > 0 || prompt.missing.length > 0) ||
    (tree.hasReplies && !isAmidAgent(tree));
  const places: Threading['places'] = new Map();
  const mains: Tree[] = [];
  const place = (tree: Tree, owner: Tree, thread: Thread): void => {
    const trunk = thread === 'main' && tree.turns.length > 1 ? trunkOf(tree) : undefined;
    for (const turn of tree.turns) {
      const isBranch = trunk !== undefined && !trunk.has(turn) && turn.verdict !== 'failed';
      const isDelegated = turn.call.hints.subagent || turn.call.hints.thread !== tree.root.call.hints.thread;
      const branch = isDelegated ? 'subagent' : 'fork';
      places.set(turn, { conversation: owner.root.n, thread: isBranch ? branch : thread });
    }
  };
  for (const tree of trees.filter(isThread)) {
    const owner = mains.slice(-16).findLast((main) => delegates(main, tree));
    const series = !owner && !tree.hasReplies && mains.at(-1);
    // One-shot questions to one agent are listed as one conversation.
    const isSeries = series && !series.hasReplies && isSameAgent(series.root.prompt, tree.root.prompt);
    if (!owner && !isSeries) mains.push(tree);
    place(tree, owner ?? (isSeries ? series : tree), owner ? 'subagent' : 'main');
  }
  let next = 0;
  const lone = trees.filter((tree) => !isThread(tree));
  for (const tree of lone) {
    while ((mains[next]?.root.n ?? Infinity) < tree.root.n) next++;
    const { session } = tree.root.call.hints;
    const near = [mains[next - 1], mains[next]].filter((main) => main !== undefined);
    const owner = near.find((main) => session && main.root.call.hints.session === session) ?? near[0];
    place(tree, owner ?? lone[0] ?? tree, owner && !isSameAgent(owner.root.prompt, tree.root.prompt) ? 'side' : 'main');
  }

  const conversations = new Map<number, Conversation>();
  for (const turn of turns) {
    const id = places.get(turn)?.conversation ?? turn.n;
    if (!conversations.has(id)) conversations.set(id, { id, title: '', turns: [] });
    conversations.get(id)?.turns.push(turn);
  }
  for (const conversation of conversations.values()) {
    conversation.title = titleOf(conversation.turns.filter((turn) => places.get(turn)?.thread === 'main'));
  }
  return { conversations: [...conversations.values()], places };
}

interface Tree {
  root: Turn;
  turns: Turn[];
  /** It is a dialogue, and not one question asked once or again. */
  hasReplies: boolean;
}

function treesOf(turns: Turn[]): Tree[] {
  const trees: Tree[] = [];
  const byTurn = new Map<Turn, Tree>();
  for (const turn of turns) {
    const tree = (turn.parent && byTurn.get(turn.parent)) ?? { root: turn, turns: [], hasReplies: false };
    if (tree.root === turn) trees.push(tree);
    tree.turns.push(turn);
    tree.hasReplies ||= turn.prompt.messages.length !== tree.root.prompt.messages.length || turn.reset;
    byTurn.set(turn, tree);
  }
  return trees;
}

/** The line from the root to the newest turn of the root's own thread. */
function trunkOf({ root, turns }: Tree): Set<Turn> {
  const isOwn = ({ call, faults, verdict }: Turn): boolean =>
    call.hints.subagent === root.call.hints.subagent && verdict !== 'failed' && faults[0]?.cause !== 'unsafe-fork';
  const trunk = new Set<Turn>();
  for (let turn = turns.findLast(isOwn) ?? null; turn; turn = turn.parent) trunk.add(turn);
  return trunk;
}

/** A subagent says so in its headers, or is another agent that runs while the main thread waits. */
function delegates(main: Tree, { root, turns }: Tree): boolean {
  const own = main.root.call.hints;
  const other = root.call.hints;
  if (other.subagent) return !own.subagent && own.session === other.session;
  if (own.session !== other.session || isSameAgent(main.root.prompt, root.prompt)) return false;
  return (main.turns.at(-1)?.n ?? 0) > Math.min(turns.at(-1)?.n ?? 0, root.n + 1);
}
