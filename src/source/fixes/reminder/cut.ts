// Follows a value from where it is born to the places where it enters the fixed text of a prompt.
import { writesTo } from '../../flow/writes';
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { callAround, callOf, unwrap } from '../../syntax/shapes';
import { HOLE } from '../../syntax/strings';
import { wordsOf } from '../../syntax/words';
import type { Plan } from '../../edit/plan';
import { bodyAround } from '../../edit/statements';
import { attempt, Refusal } from '../../edit/refusal';
import { sourcesOf } from '../trace/backward';
import { firstStep, follow, routesFrom, strayFrom, trail, type Route, type Step } from '../trace/forward';
import { erase, eraseHolder, holderOf } from './erase';
import { excerptsOf, type Excerpt } from './excerpt';
import { filledProse } from './placeholders';
import { proseAround, textOf, type Letter, type Prose } from './prose';
import { freeNames } from './reach';
import { hasWords } from './wording';

/** One text that holds the value, and what to take out of it. */
export interface Cut {
  /** How the value gets there. The last node is the expression in the text. */
  step: Step;
  passages: Passage[];
  routes: Route[];
  /** Whether the value brings words of its own, as a helper that returns a whole section does. */
  isLabelled: boolean;
  /** Whether other text may have joined it on the way, in a list, an object or a function that cannot be seen into. */
  isMixed: boolean;
  refusal?: Refusal | undefined;
  erase(plan: Plan): void;
}

const KEEPS_TEXT = /format|date|time|^str|^(join|dedent|cleandoc|int|round|floor|dayjs|moment)$/i;

export interface Passage {
  letters: Letter[];
  /** A label that stays in the prompt. */
  context: string;
}

/** `isHole` picks the place that is meant, if the value goes into several texts. */
export function cutsOf(volatile: Node, isHole: (node: Node) => boolean): Cut[] {
  const labelled = new Set<Node>();
  const found: { step: Step; prose?: Prose; holder?: Node; refusal?: Refusal }[] = [];
  const isLabelled = (step: Step | undefined): boolean => !!step && (labelled.has(step.node) || isLabelled(step.from));
  const visit = (step: Step): boolean => {
    const { node } = step;
    const prose = step.path.length ? undefined : attempt(() => filledProse(node) ?? proseAround(node));
    if (prose instanceof Refusal) return !found.push({ step, refusal: prose });
    if (prose?.letters.some(({ value }) => value?.node === node)) {
      if (!passesOn(prose, node)) return !found.push({ step, prose });
      if (hasWords(textOf(prose))) labelled.add(node);
      if (prose.whole) {
        follow({ ...step, node: prose.whole, from: step }, visit);
        return false;
      }
    }
    // Once spread among other lines, the text cannot be told from them.
    if (node.kind === 'spread' && isLabelled(step) && !step.path.length) return false;
    const holder = isLabelled(step) && !isMixed(step) && !step.path.length ? holderOf(node) : undefined;
    return !holder || !found.push({ step, holder });
  };
  follow(firstStep(volatile), visit);

  const meant = found.find(({ step }) => trail(step).some(isHole))?.step.node;
  const isWanted = (node: Node): boolean => !meant || bodyAround(node) === bodyAround(meant);
  const cuts = found
    .filter(({ step }) => isWanted(step.node))
    .map(({ step, prose, holder, refusal }): Cut => {
      const start = prose ? { ...step, node: prose.origin, from: step } : step;
      const routes = routesFrom(start);
      const stray = routes.length ? strayFrom(start, routes) : undefined;
      const lost =
        stray &&
        new Refusal(
          `The prompt is also used in ${stray.file.relativePath}:${stray.span.line}, where it cannot be followed to a history.`,
        );
      const base = { step, routes, isLabelled: isLabelled(step), isMixed: isMixed(step), refusal: refusal ?? lost };
      const alone = [{ letters: [{ char: HOLE, value: { node: step.node, format: '' } }], context: '' }];
      if (!prose) return { ...base, passages: alone, erase: (plan) => eraseHolder(plan, holder!) };
      const isTarget = ({ value }: Letter): boolean => !!value && found.some((each) => each.step.node === value.node);
      const excerpts = attempt(() => excerptsIn(prose, isTarget));
      if (excerpts instanceof Refusal) return { ...base, passages: alone, refusal: excerpts, erase: () => {} };
      const passages = excerpts.map(({ from, to, context }) => ({ letters: prose.letters.slice(from, to), context }));
      return { ...base, passages, erase: (plan) => erase(plan, prose, excerpts, isTarget) };
    });
  // A text that holds the value twice is found twice.
  const firstValue = (cut: Cut): Node | undefined => cut.passages[0]?.letters.find(({ value }) => value)?.value?.node;
  return cuts.filter((cut, index) => cuts.findIndex((other) => firstValue(other) === firstValue(cut)) === index);
}

/** A text that is all about the value, or one line of a listing, moves as a whole from wherever it is used. */
function passesOn(prose: Prose, node: Node): boolean {
  if (freeNames(node).some(isElement)) return true;
  const text = textOf(prose);
  const excerpts = attempt(() => excerptsIn(prose, ({ value }) => value?.node === node));
  if (!prose.standsAlone || excerpts instanceof Refusal || excerpts.some(({ keepsWords }) => keepsWords)) return false;
  const rest = text.slice(0, excerpts[0]!.from) + text.slice(excerpts.at(-1)!.to);
  return excerpts.length === 1 && !rest.trim();
}

function isMixed({ node, from }: Step): boolean {
  if (!from) return false;
  const call =
    node.kind === 'call' && node.contains(from.node) && !node.symbols.callees(node).length ? callOf(node) : undefined;
  const isArgument = call !== undefined && !call.callee.contains(from.node);
  const isOpaque =
    call !== undefined &&
    (from.path.length > 0 || (isArgument && !KEEPS_TEXT.test(call.name)) || call.name === 'concat');
  const isAddedTo =
    /^(name|member)$/.test(node.kind) && writesTo(node).some(({ kind }) => kind === 'append' || kind === 'insert');
  return isOpaque || isAddedTo || isMixed(from);
}

function excerptsIn(prose: Prose, isTarget: (letter: Letter) => boolean): Excerpt[] {
  const indexes = (test: (letter: Letter) => boolean): number[] =>
    prose.letters.flatMap((letter, index) => (test(letter) ? [index] : []));
  const isPrompt = (letter: Letter): boolean =>
    letter.value !== undefined &&
    !isTarget(letter) &&
    (/\b(prompt|base|instructions?|intro|preamble|persona|rules)\b|^system$/.test(wordsOf(letter.value.node)) ||
      sourcesOf(letter.value.node).some(({ kind, text }) => kind === 'string' && /\w \w+ \w.*[.!:]/.test(text)));
  return excerptsOf(textOf(prose), indexes(isTarget), indexes(isPrompt));
}

/** The variable of a loop that only builds text, or the parameter of a `map` callback. */
export function isElement(name: Node): boolean {
  const definition = bindingOf(name)?.definitions[0];
  const fn = definition?.kind === 'parameter' ? definition.node.closest('function') : undefined;
  if (fn) return /^(map|flatMap|forEach)$/.test(callAround(fn)?.name ?? '');
  const sends = (call: Node): boolean =>
    /^(create|stream|a?invoke|generateText|streamText)$/.test(callOf(unwrap(call))!.name);
  return (
    definition?.kind === 'element' && !definition.node.all('call').some(sends) && !/\brole\b/.test(definition.node.text)
  );
}
