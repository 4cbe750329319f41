import { Chain } from './chain';

/** A chain that exists once for each sequence of items, so that `===` compares two that grew from one empty prefix. */
export class Prefix<T> extends Chain<T> {
  /** Most prefixes go on in one way, and need no map. */
  private newest: Prefix<T> | undefined;
  private others: Map<T | undefined, Prefix<T>> | undefined;

  override append(item: T): Prefix<T> {
    const known = this.newest?.last === item ? this.newest : this.others?.get(item);
    if (known) return known;
    if (this.newest) (this.others ??= new Map()).set(this.newest.last, this.newest);
    return (this.newest = new Prefix(this, item));
  }
}
