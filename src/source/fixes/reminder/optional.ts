// Sections that a prompt only sometimes has, as in `[intro, isOn && section].filter(Boolean)`.
import type { Node } from '../../syntax/node';
import { callAround, unwrap } from '../../syntax/shapes';
import { bodyAround } from '../../edit/statements';
import { isBlock } from '../../edit/style';
import { sourcesOf } from '../trace/backward';

const DROPS_NOTHINGS =
  /\bfilter\((Boolean|None)\b|\bfor (\w+) in [^]*? if \2\b|\.filter\(\(?(\w+)\)? ?(: \3 is \w+ )?=> \3\b/;

/** Whether a template would spell a value as `undefined`, `None` or `false` where the prompt left it out. */
export function mayBeNothing(value: Node): boolean {
  const isItem = value.parent?.kind === 'list' || /^(push|append)$/.test(callAround(value)?.name ?? '');
  if (!isItem || value.kind === 'string') return false;
  const isNothing = ({ text, operator }: Node): boolean =>
    /^(null|undefined|None|false|False)$/.test(text) || /^(&&|and)$/.test(operator ?? '');
  return (
    DROPS_NOTHINGS.test(bodyAround(value).text) ||
    sourcesOf(value).some(isNothing) ||
    value.symbols.callees(unwrap(value)).some(mayReturnNothing)
  );
}

function mayReturnNothing(fn: Node): boolean {
  const body = fn.child('body');
  if (!body || !isBlock(body)) return false;
  return body.children.at(-1)?.kind !== 'return' || body.all('return').some(({ children }) => !children.length);
}
