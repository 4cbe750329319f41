// The cache markers that a request to Claude carries.
import { trace } from '../flow/trace';
import type { Request } from '../prompt/requests';
import type { Node } from '../syntax/node';
import { targetOf, valueOf } from '../syntax/shapes';
import { sendingAround } from './trace/request';

/** Each pair or assignment that sets a marker in the code that feeds a request, but not in another request. */
export function markersOf(request: Request): Node[] {
  const steps = [...request.options.values()].flatMap((value) => trace(value, 400));
  const files = new Set([request.node.file, ...steps.map(({ node }) => node.file)]);
  return [...files]
    .flatMap((file) =>
      file.grammar ? [...file.occurrences('cache_control'), ...file.occurrences('cacheControl')] : [],
    )
    .flatMap((word) => {
      if (word.type === 'shorthand_property_identifier') return [word];
      const setting = word.closest(({ kind }) => kind === 'pair' || kind === 'assignment');
      const target = setting && targetOf(setting);
      return setting &&
        target?.contains(word) &&
        valueOf(setting) &&
        (setting.kind === 'pair' || target.kind !== 'name')
        ? [setting]
        : [];
    })
    .filter((marker) => [undefined, request.node].includes(sendingAround(marker)?.node));
}
