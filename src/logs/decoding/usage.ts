import { quote } from '../../core/base/format';
import { asText, isObject, type Json, type JsonObject } from '../../core/base/json';
import { rememberedByName } from '../json/remembered';
import { amountOf } from './fields';

type Counts = Partial<Record<'input' | 'read' | 'written' | 'writtenLong' | 'output' | 'total', Json>>;

/**
 * A usage object from a logger's own counts. Some count cached tokens as input and some do not. Unless `isRest` tells,
 * the total does, or an input that is too small to hold them.
 */
export function usageOf(counts: Counts, isRest?: boolean): JsonObject | undefined {
  const { input, read, written, writtenLong, output, total } = counts;
  const odd = [input, read, written].find(
    (count) => typeof count === 'string' && /\p{Nd}/u.test(count) && Number.isNaN(Number(count)),
  );
  if (odd) throw new Error(`the token count ${quote(asText(odd))} is not a number`);
  const sent = amountOf(input);
  const cached = (amountOf(read) ?? 0) + (amountOf(written) ?? 0);
  if (sent === undefined) return undefined;
  const addsUp = amountOf(total) === sent + cached + (amountOf(output) ?? 0);
  return {
    prompt_tokens: (isRest ?? (cached > sent || addsUp)) ? sent + cached : sent,
    completion_tokens: amountOf(output),
    prompt_tokens_details: { cached_tokens: amountOf(read), cache_write_tokens: amountOf(written) },
    ...(amountOf(writtenLong) ? { cache_creation: { ephemeral_1h_input_tokens: amountOf(writtenLong) } } : {}),
  };
}

/** The first value among `object`'s members whose name matches, in lower case and without separators. */
export function named(object: Json | undefined, name: RegExp): Json | undefined {
  if (!isObject(object)) return undefined;
  for (const key in object) if (name.test(plainName(key)) && object[key] !== null) return object[key];
  return undefined;
}

export const plainName = rememberedByName((key) => key.replace(/[_@ -]/g, '').toLowerCase());
