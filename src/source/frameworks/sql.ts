// A history that is read from a database, in SQL or through a query builder.
import { literalOf } from '../semantic/constants';
import type { Node } from '../syntax/tree';
import type { Framework } from './framework';

const NEWEST_FIRST = /\border\s+by\b[^;]*?\bdesc\b[^;]*?\blimit\s+(?!1\b)/i;
const BUILT =
  /\b(order_?[bB]y|sort)\b[^]*?(\bdesc\b|: -1\b|, -1\))[^]*?(\.limit\((?!1\))|\btake:)|\btake:[^]*?\borderBy\b[^]*?\bdesc\b/;

export const sql: Framework = {
  hint: /\blimit\b|\btake:/i,
  windowAt({ node }) {
    const isQuery = (each: Node): boolean => each.kind === 'string' && NEWEST_FIRST.test(each.text);
    const query = [...node.all('string'), ...node.all('name').map(literalOf)].find(isQuery);
    return query ?? (node.end - node.start < 600 && BUILT.test(node.text) ? node : undefined);
  },
};
