// A history that is read from a database, in SQL or through a query builder.
import { literalOf } from '../semantic/constants';
import type { Node } from '../syntax/tree';
import type { Framework } from './framework';

/** `ORDER BY … DESC LIMIT n`, but not `LIMIT 1`. */
const NEWEST_FIRST = /\border\s+by\b[^;]*?\bdesc\b[^;]*?\blimit\s+(?!1\b)/i;
/**
 * The same in a query builder: `.orderBy(desc(…)).limit(n)`, Mongo's `.sort({ t: -1 }).limit(n)` or Prisma's `take:`.
 */
const NEWEST_FIRST_IN_BUILDER =
  /\b(order_?[bB]y|sort)\b[^]*?(\bdesc\b|: -1\b|, -1\))[^]*?(\.limit\((?!1\))|\btake:)|\btake:[^]*?\borderBy\b[^]*?\bdesc\b/;
const LONGEST_BUILDER_CALL = 600;

export const sql: Framework = {
  hint: /\blimit\b|\btake:/i,
  windowAt({ node }) {
    const isQuery = (each: Node): boolean => each.kind === 'string' && NEWEST_FIRST.test(each.text);
    const query = [...node.all('string'), ...node.all('name').map(literalOf)].find(isQuery);
    return (
      query ??
      (node.end - node.start < LONGEST_BUILDER_CALL && NEWEST_FIRST_IN_BUILDER.test(node.text) ? node : undefined)
    );
  },
};
