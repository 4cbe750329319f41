// From a site to the text that changes there.
import type { Evidence } from '../../../../core/model/evidence';
import { apparentKindOf } from '../../../blame/origins';
import { refuse } from '../../../edit/refusal';
import { firstForward } from '../../../flow/forward';
import { isSectionBody } from '../../../prompt/holes';
import { placeholdersFor, placeholdersIn } from '../../../prompt/placeholders';
import { promptsWith } from '../../../prompt/routes';
import { nodeAt, nodeOf } from '../../../prompt/sites';
import type { Workspace } from '../../../semantic/workspace';
import type { Site, Span } from '../../../site';
import type { CodeRange } from '../../../syntax/change';
import { callAround, callsWithin, optionsOf, wrapped } from '../../../syntax/shapes';
import { constantOf, decode, wholeString } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { stringAround } from './characters';
import { passageInCode } from './in-code';
import { passageInTemplate } from './in-template';
import type { Passage } from './passage';
import { clocksIn } from './values';

const NOT_FOUND = 'Cacheblame could not find where the changing value enters the text.';

export function passageAt(workspace: Workspace, site: Site, evidence: Evidence | undefined): Passage {
  const origin = nodeOf(workspace, site);
  const showsClock = (value: Node | undefined): boolean => {
    if (site.cause === 'system-changed') return false;
    return evidence?.change ? apparentKindOf(evidence) === 'clock' : value !== undefined && clocksIn(value).length > 0;
  };
  const file = site.hole && workspace.file(site.hole.file);
  const hole = site.hole && nodeAt(workspace, site.hole);
  if (site.hole && file && (!hole || isPlaceholder(hole, site.hole))) {
    const filler = site.filler ? nodeAt(workspace, site.filler) : soleFillerOf(workspace, { ...site.hole, file });
    return passageInTemplate({ ...site.hole, file }, filler, showsClock(filler ?? origin));
  }

  // The site is the value itself. It may go on to fill a placeholder, or else be joined to text in code.
  const [filler] = origin && !hole ? firstForward(origin, (node) => placeholdersFor(node).length > 0) : [];
  const [placeholder] = filler ? placeholdersFor(filler) : [];
  if (placeholder) return passageInTemplate(placeholder, filler, showsClock(filler));
  const value = hole ?? (origin && entranceOf(origin, site)) ?? refuse(NOT_FOUND);
  if (isSectionBody(value)) refuse('This function also writes other sections, which would all be moved.');
  return passageInCode({ node: value, isClock: showsClock(value), change: evidence?.change });
}

/** A template that comes from a setting is tied to its code only by the placeholder's name. */
function soleFillerOf(workspace: Workspace, { file, start, end }: CodeRange): Node | undefined {
  const placeholder = file.text.slice(start, end);
  const name = placeholdersIn(placeholder)[0]?.names[0] ?? '';
  const files = workspace.filesWith(name).filter(({ isTest }) => !isTest);
  const fillers: Node[] = [];
  for (const call of files.flatMap(({ root }) => callsWithin(root))) {
    const [pattern, value] = call.args;
    if (/^replace(All)?$/.test(call.name) && pattern && value && constantOf(pattern) === placeholder)
      fillers.push(value);
    if (/^(format|render|(safe_)?substitute)$/.test(call.name)) {
      for (const option of optionsOf(call)) if (option.key === name) fillers.push(option.value);
    }
  }
  return fillers.length === 1 ? fillers[0] : undefined;
}

/** A placeholder is a stretch of a string's text, and any other hole is a whole expression. */
function isPlaceholder(node: Node, { start, end }: Span): boolean {
  return node.start !== start || node.end !== end || /^string_(content|fragment)$/.test(node.type);
}

/** Where blame names no hole: the first value of the blamed line, or where the blamed value first meets other text. */
function entranceOf(origin: Node, { cause }: Site): Node | undefined {
  const literal = [origin, origin.parent].find((node) => node?.kind === 'string');
  if (literal) return decode(wholeString(literal)).holes[0]?.value;
  if (!/^(name|member|index|call|wrapper|comprehension|ternary)$/.test(origin.kind) || cause === 'tool-edited')
    return undefined;
  const isJoined = (node: Node): boolean =>
    stringAround(node) !== undefined ||
    /^(list|spread)$/.test(wrapped(node).parent?.kind ?? '') ||
    /^(push|append|extend)$/.test(callAround(node)?.name ?? '');
  return firstForward(origin, (node) => isJoined(node) && promptsWith(node).length > 0)[0];
}
