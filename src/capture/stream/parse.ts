import type { Json } from '../../core/json';

/** A stream holds text that is not JSON by design, such as `[DONE]`, and by accident where it was cut. */
export function tryParse(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}
