// What a file is, by its name.
export type Grammar = 'typescript' | 'tsx' | 'python';

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.[cm]?ts$/i, 'typescript'],
  [/\.(tsx|jsx|[cm]?js)$/i, 'tsx'],
  [/\.py$/i, 'python'],
];
const TEMPLATE =
  /\.(md|mdx|markdown|txt|j2|jinja2?|njk|hbs|handlebars|mustache|liquid|ejs|tmpl|tpl|template|prompty?|ya?ml|toml|xml)$/i;
export const EXAMPLE = /(^|\/)(examples?|demos?|docs?|samples?|benchmarks?|evals?|fixtures)\//;
/** `tests/a.ts`, `a.spec.ts`, `test_a.py` or `conftest.py`. */
export const TEST = /(^|\/)(tests?|__tests__|__mocks__|e2e)\/|[._](test|spec)\.\w+$|(^|\/)(test_[^/]*|conftest)\.py$/;
const GENERATED = /\.d\.[cm]?ts$|[.-](min|bundle)\.[cm]?js$|[.-]lock\.ya?ml$/i;

export function isSupported(path: string): boolean {
  return !GENERATED.test(path) && (TEMPLATE.test(path) || grammarOf(path) !== undefined);
}

export function grammarOf(path: string): Grammar | undefined {
  return GRAMMARS.find(([pattern]) => pattern.test(path))?.[1];
}

/**
 * Whether a path from a capture names a file. It may have been recorded in another checkout, or on a machine that takes
 * a name in any letter case.
 */
export function isSameFile({ path, relativePath }: { path: string; relativePath: string }, recorded: string): boolean {
  return recorded === path || recorded.replaceAll('\\', '/').toLowerCase().endsWith(`/${relativePath.toLowerCase()}`);
}

export function isPython({ grammar }: { grammar: Grammar | undefined }): boolean {
  return grammar === 'python';
}
