// Steps a window that keeps as many messages as fit into a budget of tokens.
import { refuse } from '../../edit/refusal';
import { reindented } from '../../edit/statements';
import { literalOf } from '../../semantic/constants';
import { insertion, replacement } from '../../syntax/change';
import { isPython } from '../../syntax/file';
import { writerOf } from '../../syntax/languages';
import { endOfLine, indentOf, statementOf } from '../../syntax/layout';
import { callOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import type { Removal } from './removal';
import { asTerm, comment, claimName, grouped, lengthOf, numberOf, WHY_IN_STEPS, type Stepping } from './size';

/** The messages that leave at once, where the window has no size of its own. */
export const BUDGET_STEP = 10;

/** Twice a larger budget might not fit the model's context. */
const MOST_TOKENS_TO_EXCEED = 32_000;

/** `list(a)`, `[...a]`, `[*a]`, `a[:]`, `a.slice()` or `a.copy()`. A group has the `a`. */
const COPY = /^(?:list\((.+)\)|\[(?:\.\.\.|\*)([^,]+)\]|(.+)(?:\[:\]|\.slice\(\)|\.copy\(\)))$/;
/** The head of a loop that runs backwards, as over `reversed(a)` or from `a.length - 1`. A group has the `a`. */
const BACKWARDS =
  /reversed\(([\w.]+)\)|([\w.]+)\[::-1\]|\[\.\.\.([\w.]+)\]\.reverse|([\w.]+)\.(?:toReversed|slice\(\)\.reverse|length - 1)/;

/** `while tokens(history) > budget: history.pop(0)`. */
export function stepBudgetLoop(stepping: Stepping, { list, guard, comparison, measure, limit, pinned }: Removal): void {
  if (guard.type !== 'while_statement') refuse('Cacheblame cannot tell how many messages this keeps.');
  if (!stepping.staysWithinLimit) checkBudgetIsSmall(limit);
  const original = COPY.exec(literalOf(list).text)?.slice(1).find(Boolean);
  if (original) return refill(stepping, guard, { kept: list.text, all: original, pinned });

  // The list itself is cut, so two thresholds make the steps.
  const budget = grouped(limit.text);
  const half = isPython(guard.file) ? `${budget} // 2` : `${budget} / 2`;
  const high = stepping.staysWithinLimit ? budget : `2 * ${budget}`;
  const low = stepping.staysWithinLimit ? `${measure.text} > ${half}` : comparison.text;
  const indent = indentOf(guard);
  const inner = indent + writerOf(guard.file).indent;
  const loop = inner + reindented(guard, inner).replace(comparison.text, () => low);
  const test = `${measure.text} > ${high}`;
  const code = isPython(guard.file) ? `if ${test}:\n${loop}` : `if (${test}) {\n${loop}\n${indent}}`;
  stepping.plan.add(replacement(guard, `${comment(guard, WHY_IN_STEPS)}\n${indent}${code}`));
}

/** A loop that collects messages from the newest backwards. */
export function stepCollectingLoop(stepping: Stepping, loop: Node): void {
  const body = loop.child('body');
  const all = BACKWARDS.exec(loop.file.text.slice(loop.start, body?.start))?.slice(1).find(Boolean);
  const collects = body
    ?.all('call')
    .map(callOf)
    .find((call) => /^(insert|unshift|append|push)$/.test(call?.name ?? ''));
  const item = collects?.args.at(-1);
  if (!all || !collects?.receiver || !/^(name|index)$/.test(item?.kind ?? ''))
    refuse('Cacheblame cannot tell which messages this loop keeps.');
  for (const { operator, children } of body?.all('binary') ?? []) {
    if (/^[<>]=?$/.test(operator ?? '')) children.forEach(checkBudgetIsSmall);
  }
  refill(stepping, loop, { kept: collects.receiver.text, all, isReversed: /^(append|push)$/.test(collects.name) });
}

export interface Kept {
  /** The list of the messages that fit, and the one that they were taken from. */
  kept: string;
  all: string;
  pinned?: number;
  isReversed?: boolean;
}

/** After the statement that has chosen what fits, puts back the messages that are short of a whole step. */
export function refill(stepping: Stepping, after: Node, { kept, all, pinned = 0, isReversed }: Kept): void {
  if (stepping.staysWithinLimit) refuse('Only a stored list can be cut to half its budget.');
  const statement = statementOf(after);
  const { file } = statement;
  const writer = writerOf(file);
  const dropped = claimName(stepping, after, ['dropped', 'droppedCount']);
  const end = pinned ? `${pinned} + ${dropped}` : dropped;
  const start = `${end} - ${asTerm(`${dropped} % ${BUDGET_STEP}`, after)}`;
  const back = isPython(after.file) ? `${all}[${start} : ${end}]` : `${all}.slice(${start}, ${end})`;
  const python = isReversed ? `${kept}.extend(reversed(${back}))` : `${kept}[${pinned || ''}:${pinned}] = ${back}`;
  const script = isReversed ? `${kept}.push(...${back}.reverse())` : `${kept}.splice(${pinned}, 0, ...${back})`;
  const declaration = writer.declaration(dropped, `${lengthOf(all, after)} - ${lengthOf(kept, after)}`);
  const semicolon = declaration.endsWith(';') ? ';' : '';
  const lines = [comment(after, WHY_IN_STEPS), declaration, isPython(after.file) ? python : script + semicolon];
  const code = lines.map((line) => `\n${indentOf(statement)}${line}`).join('');
  stepping.plan.add(insertion(file, endOfLine(statement) ?? statement.end, code));
}

export function checkBudgetIsSmall(budget: Node): void {
  if ((numberOf(budget) ?? 0) > MOST_TOKENS_TO_EXCEED) refuse("This budget may be close to the model's context.");
}
