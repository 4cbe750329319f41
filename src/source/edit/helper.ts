// Adds a small function to the file that calls it.
import { lookup } from '../semantic/scopes';
import { insertion } from '../syntax/change';
import { isPython } from '../syntax/file';
import { writerOf } from '../syntax/languages';
import { startWithComments } from '../syntax/layout';
import type { Node, SourceFile } from '../syntax/tree';
import type { EditPlan } from './plan';
import { refuse } from './refusal';

/** One function in both languages. JavaScript is made from the TypeScript. */
export interface Helper {
  /** In camel case. */
  name: string;
  typescript: string;
  /** Absent for a library that Python does not have. */
  python?: string;
  /** Code that takes the place of names in it, once it has the file's style. */
  values?: Record<string, string>;
}

/** Puts the function above the top-level statement that holds `caller`, once for each file, and returns its name there. */
export function addHelper(plan: EditPlan, caller: Node, helper: Helper): string {
  const { file } = caller;
  const writer = writerOf(file);
  const name = writer.name(helper.name);
  let code = codeFor(file, helper);
  for (const [key, value] of Object.entries(helper.values ?? {})) code = code.replace(key, () => value);
  if (plan.adds(file, code)) return name;
  if (lookup(name, caller)) refuse(`${file.relativePath} has a \`${name}\` already.`);

  const statement = file.root.children.find((child) => child.contains(caller)) ?? caller;
  const start = startWithComments(statement);
  const lineBreaks = /\s*$/.exec(file.text.slice(0, start))?.[0].replace(/[^\n]/g, '') ?? '';
  const gapAbove = start === 0 ? '' : writer.gap.slice(lineBreaks.length);
  plan.add(insertion(file, start, gapAbove + code + writer.gap));
  return name;
}

function codeFor(file: SourceFile, helper: Helper): string {
  const writer = writerOf(file);
  const template = isPython(file)
    ? file.other('helper.py', helper.python ?? '')
    : file.other('helper.ts', helper.typescript);
  const code = writer.port(template.root.children[0] ?? template.root, false);
  if (!isPython(file)) return code;
  const quoted = code.replace(/(?<!")"([\w ]+)"(?!")/g, (_, text: string) => writer.string(text));
  const hasAnnotations = /\) -> /.test(file.text);
  return hasAnnotations ? quoted : quoted.replace(/^def .*/m, (line) => line.replace(/(:| ->) \w+/g, ''));
}
