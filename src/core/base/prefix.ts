import { Chain } from './chain';

/** A chain that exists once for each sequence of items, so that `===` compares two that grew from one empty prefix. */
export class Prefix<T> extends Chain<T> {
  /** Most prefixes go on in one way, and need no map. */
  private first: Prefix<T> | undefined = undefined;
  private others: Map<T, Prefix<T>> | undefined = undefined;

  override append(item: T): Prefix<T> {
    this.first ??= new Prefix(this, item);
    if (this.first.last === item) return this.first;
    this.others ??= new Map();
    let longer = this.others.get(item);
    if (!longer) {
      longer = new Prefix(this, item);
      this.others.set(item, longer);
    }
    return longer;
  }
}
