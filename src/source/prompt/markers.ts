// The cache markers in the code that feeds a request.
import { once } from '../../core/base/memoise';
import { STEPS, trace } from '../flow/trace';
import type { ModelRequest } from '../frameworks/framework';
import { targetOf, valueOf } from '../syntax/shapes';
import type { Node, SourceFile } from '../syntax/tree';
import { requestAround } from './requests';

const KEYS = ['cache_control', 'cacheControl', 'cachePoint', 'prompt_cache_breakpoint', 'promptCacheBreakpoint'];

/** Each pair or assignment of a file that sets a marker. */
export const markersIn = once((file: SourceFile): Node[] =>
  (file.grammar ? KEYS : [])
    .flatMap((key) => file.occurrences(key))
    .flatMap((word) => {
      if (word.type === 'shorthand_property_identifier') return [word];
      const setting = word.closest(({ kind }) => kind === 'pair' || kind === 'assignment');
      const target = setting && targetOf(setting);
      const isSet =
        setting && target?.contains(word) && valueOf(setting) && (setting.kind === 'pair' || target.kind !== 'name');
      return isSet ? [setting] : [];
    }),
);

/** Those in the files that feed a request, but not in another request. */
export function markersNear(request: ModelRequest): Node[] {
  const steps = [...request.options.values()].flatMap((value) => trace(value, STEPS.allInputs));
  const files = new Set([request.node.file, ...steps.map(({ node }) => node.file)]);
  const isOwn = (marker: Node): boolean => {
    const around = requestAround(marker);
    return !around || around.node.contains(request.node) || around.isGuessed === true;
  };
  return [...files].flatMap(markersIn).filter(isOwn);
}
