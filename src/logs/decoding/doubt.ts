import { quote } from '../../core/base/format';
import { asString, type Json } from '../../core/base/json';
import type { Skipped, Source } from '../../core/model/exchange';

/** What logs call the steps that send no prompt themselves, though they may hold the sums of calls that do. */
const OTHER_KIND =
  /agent|chain|tool|workflow|task|step|span|event|prompt|parser|embed|retriev|rerank|guard|evaluat|moderat|image|speech|audio|transcri|^ai\.\w+$/i;

/** What to say of a record that has the usage or the messages of a model call, yet was not taken for one. */
export function doubtAbout(kind: Json | undefined, source: Source): Skipped | undefined {
  const name = asString(kind) ?? '';
  if (OTHER_KIND.test(name)) return undefined;
  const stated = name ? `its kind ${quote(name)} is not known` : 'it states no kind';
  return { ...source, reason: `looks like a model call, but ${stated}`, isHole: true };
}
