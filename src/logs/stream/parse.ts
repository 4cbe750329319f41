import type { Json } from '../../core/base/json';
import { Cursor } from '../json/cursor';
import { parseInOrder } from '../json/parse';

/**
 * A stream holds text that is not JSON by design, such as `[DONE]`, and by accident where it was cut. The cursor
 * refuses what is nested too deeply.
 */
export function tryParse(text: string): Json | undefined {
  try {
    new Cursor(Buffer.from(text)).value();
    return parseInOrder(text);
  } catch {
    return undefined;
  }
}
