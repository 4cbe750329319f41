import type { Json } from '../../core/base/json';

/** Gives one object for all that are equal, with their keys in the same order. */
export class Interner {
  /** A number for each distinct string, and for the first of each set of equal objects. */
  private readonly ids = new Map<Json | undefined, number>();
  /** By the numbers of its keys and values. */
  private readonly objects = new Map<string, Json>();

  intern<T extends Json>(value: T): T {
    if (typeof value !== 'object' || value === null || this.ids.has(value)) return value;
    let outline = Array.isArray(value) ? '[' : '{';
    for (const [key, inner] of Object.entries(value as Record<string, Json | undefined>)) {
      if (inner !== undefined) outline += `${this.idOf(key)}:${this.idOf(this.intern(inner))},`;
    }
    const known = this.objects.get(outline);
    if (known) return known as T;
    this.objects.set(outline, value);
    this.idOf(value);
    return value;
  }

  private idOf(value: Json): number {
    const known = this.ids.get(value);
    if (known !== undefined) return known;
    const id = this.ids.size;
    this.ids.set(value, id);
    return id;
  }
}
