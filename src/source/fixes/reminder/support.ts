// Two small functions that a reminder may need, written into the user's own file once.
import { lookup } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { importStandard } from '../../edit/imports';
import { addFunction, type Plan } from '../../edit/plan';
import { identifier, styleOf, type Style } from '../../edit/style';
import { refuse } from '../../edit/refusal';

interface Versions {
  python: string;
  /** Text between « and » is for TypeScript only. */
  script: string;
}

const WITH_REMINDER: Versions = {
  python: `def with_reminder(content, reminder):
\tif not reminder:
\t\treturn content
\tif isinstance(content, str):
\t\treturn f'{content}\\n\\n{reminder}'
\treturn [*content, {'type': 'BLOCK', 'text': reminder}]`,
  script: `function withReminder«<Content>»(content«: Content», reminder«: string»)«: Content» {
\tif (!reminder) return content;
\tif (Array.isArray(content)) return [...content, { type: 'BLOCK', text: reminder }]« as Content»;
\treturn \`\${content}\\n\\n\${reminder}\`« as Content»;
}`,
};

const IS_LATEST: Versions = {
  python: `def is_latest_reminder(history, opening, reminder):
	"""Whether the last reminder in the history that starts with this opening is this very one."""
\tsent = json.dumps(list(history), default=lambda message: getattr(message, 'content', None))
\treturn sent.startswith(json.dumps(reminder)[1:-1], sent.rfind(json.dumps(opening)[1:-1]))`,
  script: `/** Whether the last reminder in the history that starts with this opening is this very one. */
function isLatestReminder(history«: unknown», opening«: string», reminder«: string»)«: boolean» {
\tconst sent = JSON.stringify(history);
\tconst asJson = (text«: string») => JSON.stringify(text).slice(1, -1);
\treturn sent.startsWith(asJson(reminder), sent.lastIndexOf(asJson(opening)));
}`,
};

/** Adds a reminder, unless it is empty, to content that is a string or a list of blocks. */
export function withReminder(plan: Plan, near: Node, blockType: string): string {
  return define(plan, near, identifier(['with', 'reminder'], styleOf(near.file)), WITH_REMINDER, blockType);
}

export function isLatestName(style: Style): string {
  return identifier(['is', 'latest', 'reminder'], style);
}

/** Asks the history, not a variable, so the answer holds for each conversation and after a reload. */
export function isLatestReminder(plan: Plan, near: Node): void {
  if (near.file.python) importStandard(plan, near.file, 'json');
  define(plan, near, isLatestName(styleOf(near.file)), IS_LATEST, '');
}

function define(plan: Plan, near: Node, name: string, versions: Versions, blockType: string): string {
  const style = styleOf(near.file);

  const code = (style.python ? versions.python : versions.script)
    .replace(/«(.*?)»/g, style.typed ? '$1' : '')
    .replace('BLOCK', blockType)
    .replaceAll('\t', style.indent)
    .replaceAll("'", style.quote)
    .replace(/;$/gm, style.end);
  return plan.onceIn(near.file, name, () => {
    const existing = lookup(name, near)?.definitions[0]?.node.text;
    // An earlier fix may have added it, and a formatter may have been over it since.
    const bare = (text: string): string => text.replace(/^\/\*.*|\W/g, '');
    if (existing === undefined) addFunction(plan, near, code);
    else if (bare(existing) !== bare(code))
      refuse(`The name ${name} already means something else in ${near.file.relativePath}.`);
    return name;
  });
}
