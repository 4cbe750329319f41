// Blame for a model, a parameter or a cache key that differs between two requests.
import type { CauseId } from '../../core/model/evidence';
import type { FlowStep } from '../flow/step';
import { STEPS, trace } from '../flow/trace';
import { memberOf, valueOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { quote, words } from '../syntax/words';
import { blameAt, fromLint, type BlamedPlace, type BlameContext } from './place';
import { requestsFor, settingsOf } from './requests';

const IMPLIED: Partial<Record<CauseId, string>> = { 'model-changed': 'model', 'cache-key-changed': 'prompt_cache_key' };
const MAX_BRANCHES = 2;

export function blameParameter(context: BlameContext): BlamedPlace[] {
  const param = context.evidence.param ?? IMPLIED[context.evidence.cause] ?? '';
  // `reasoning.effort` is also spelled `reasoning_effort` and `reasoningEffort`.
  const flat = param.replaceAll('.', '_');
  const keys = new Set([
    param.replace(/\..*/, ''),
    flat,
    flat.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
  ]);
  const spellings = [...keys].map(words);
  const setBy = (node: Node, isFixed: boolean): BlamedPlace => {
    const message = `${quote(node)} sets \`${param}\`, which differs between the requests.`;
    // A value that is written out cannot change, unless two requests differ in it.
    return blameAt(node, isFixed ? 'request' : 'pattern', message);
  };
  const passed = requestsFor(context).flatMap((request) => {
    const value = [...request.options].find(([key]) => spellings.includes(words(key)))?.[1];
    if (!value) return [blameAt(request.node, 'doubtful', 'The request is made here.')];
    const flow = trace(value, STEPS.oneValue);
    const branches = flow.filter((step) => isBranch(step, flow)).slice(0, MAX_BRANCHES);
    const isFixed = !branches.length && flow.every(isWrittenOut);
    return [...branches.map(({ node }) => setBy(node, false)), setBy(value, isFixed)];
  });
  // A wrapper may set it far from the request, so search everywhere. Not for `model`, which too many things have.
  const settings = param === 'model' ? [] : [...keys].flatMap((key) => settingsOf(context, key));
  const elsewhere = settings
    .flatMap((setting) => valueOf(setting) ?? [])
    .map((node) => setBy(node, /^(string|other)$/.test(node.kind)));
  return [...fromLint(context, 'pattern'), ...passed, ...elsewhere];
}

/** A choice between values: a ternary, a table, or one of several assignments or returns. */
function isBranch({ node, write, next }: FlowStep, flow: FlowStep[]): boolean {
  if (node.kind === 'ternary' || (node.kind === 'index' && !memberOf(node))) return true;
  const isAlternative = write?.kind === 'value' || node.parent?.kind === 'return';
  return isAlternative && flow.filter((other) => other.next === next).length > 1;
}

function isWrittenOut({ node, write }: FlowStep): boolean {
  return /^(string|name|object|other)$/.test(node.kind) && write?.kind !== 'parameter';
}
