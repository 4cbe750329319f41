// The project's own formatter and import sorter. Each rewrites the files that are named after its arguments.
import type { ProjectTools } from './tools';

export interface Formatter {
  command: string[];
  files: RegExp;
}

const JAVASCRIPT = /\.[cm]?[jt]sx?$/i;
const PYTHON = /\.py$/i;

/** In the order in which they run. A project uses one where it has settings for it, and it is installed. */
export function formattersOf(tools: ProjectTools): Formatter[] {
  const usesRuff = tools.has('ruff.toml', '.ruff.toml') || /\bruff\b/.test(tools.pyproject);
  const usesBlack = /\bblack\b/.test(tools.pyproject.replace(/profile\s*=.*/, ''));
  const known = [
    {
      isUsed: tools.has('biome.json', 'biome.jsonc'),
      files: JAVASCRIPT,
      line: 'biome check --write --linter-enabled=false',
    },
    { isUsed: JSON.stringify(tools.manifest).includes('"prettier"'), files: JAVASCRIPT, line: 'prettier --write' },
    { isUsed: usesRuff, files: PYTHON, line: 'ruff check --select I --fix' },
    { isUsed: /\bisort\b/.test(tools.pyproject), files: PYTHON, line: 'isort' },
    { isUsed: usesRuff && !usesBlack, files: PYTHON, line: 'ruff format' },
    { isUsed: usesBlack, files: PYTHON, line: 'black' },
  ];
  const formatters: Formatter[] = [];
  for (const { isUsed, files, line } of known) {
    const [name = '', ...args] = line.split(' ');
    const program = isUsed && tools.find(name);
    if (program) formatters.push({ command: [program, ...args], files });
  }
  return formatters;
}
