// Finds code that picks the user's messages out of a list, to count them, show them or read the last one.
import type { SourceFile } from '../../syntax/file';
import type { Node } from '../../syntax/node';

const USER = String.raw`(["'](user|human)["']|[A-Z]\w*\.(USER|User|HUMAN|Human)\b)`;
const ROLE = String.raw`(?<!(user|account|member)\W{1,2})\b(role|_?getType\(\)|type)["'\])]*`;
const TEST = new RegExp(
  [
    String.raw`${ROLE}\s*([!=]==?|is( not)?|(not )?in\s*[([{][^)\]}\n]{0,60}?)\s*${USER}`,
    String.raw`${USER}\s*[!=]==?\s*[\w.?[("']{0,40}role\b`,
    String.raw`${USER}[^\]\n]{0,60}\]\.includes\([\w.?]*role\)`,
    String.raw`\bcase\s+(\{["']role["']:\s*)?${USER}`,
    String.raw`\b(instanceof\s+|isinstance\([^,\n]{1,60},[\w\s(,|]{0,80}?)(Human|User)Message\b`,
    String.raw`\bisHumanMessage\b[()]|\bHumanMessage\.isInstance\b`,
  ].join('|'),
  'g',
);

/** Any file counts, since a history also reaches other code through storage or a response. */
export function userRoleTest(near: SourceFile): Node | undefined {
  for (const file of new Set([near, ...near.workspace.files()])) {
    if (!file.grammar || file.isTest || file.python !== near.python) continue;
    for (const { 0: text, index } of file.text.matchAll(TEST)) {
      const isComment = file.tree.comments.some(({ start, end }) => start <= index && index < end);
      if (!isComment) return file.root.at(index, index + text.length);
    }
  }
  return undefined;
}
