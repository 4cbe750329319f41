import type { Node } from '../syntax/node';
import type { Plan } from './plan';
import { indentOf, lineStart, styleOf } from './style';

const MAX_WIDTH = 120;

/** Puts the entries of an object on lines of their own if it is about to outgrow its line. */
export function spreadIfLong(plan: Plan, object: Node, growth: number): void {
  const { file, children } = object;
  const rest = /.*/.exec(file.text.slice(object.end))![0];
  const width = object.end + rest.length - lineStart(file, object.start);
  if (width + growth <= MAX_WIDTH || /\n|\/\*/.test(object.text)) return;
  plan.onceIn(file, `spread ${object.start}`, () => {
    const outer = `\n${indentOf(object)}`;
    const inner = outer + styleOf(file).indent;
    for (const [index, child] of children.entries()) {
      const start = children[index - 1]?.end ?? object.start + 1;
      plan.replace({ file, start, end: child.start }, index ? `,${inner}` : inner);
    }
    plan.replace({ file, start: children.at(-1)!.end, end: object.end - 1 }, `,${outer}`);
    return '';
  });
}
