// JavaScript and TypeScript.
import { dirname, resolve } from 'node:path';
import { callOn } from '../shapes';
import type { Import, Language, Node } from '../tree';
import { tsconfigOf } from './tsconfig';

const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];

export const javascript: Language = {
  moduleEndings: ['', ...EXTENSIONS, ...EXTENSIONS.map((extension) => `/index${extension}`)],
  constructorName: 'constructor',
  comment: '//',
  conditionIndex: 0,
  hasBlockScope: true,
  hasFormatStrings: false,
  hasPackages: false,
  hasUnorderedSets: false,
  hasAsyncFiles: true,
  evaluatesDefaultsOnce: false,
  keepsUnknownEscapes: false,
  isSelf: (node) => node.type === 'this',
  bodyOf: ({ file, start, end }) => ({
    start: start + 1,
    end: end - 1,
    isRaw: file.text.endsWith('String.raw', start),
    doublesBraces: false,
  }),
  joinOf: (list) => (callOn(list)?.name === 'join' ? callOn(list) : undefined),
  importsIn(statement) {
    if (statement.type !== 'import_statement') return [];
    const module = moduleIn(statement) ?? '';
    const clause = statement.children.find((child) => child.type === 'import_clause');
    return (clause?.children ?? []).flatMap((part): [Node, Import][] => {
      if (part.kind === 'name') return [[part, { module, name: 'default' }]];
      return part.children.map((item) => [
        item.child('alias') ?? item.child('name') ?? item,
        { module, name: item.child('name')?.text ?? '*' },
      ]);
    });
  },
  moduleIn,
  pathOf(from, module) {
    const path = module.replace(/\.[cm]?jsx?$/, '');
    if (path.startsWith('.')) return { absolute: [resolve(dirname(from.path), path)] };
    // Bundlers and `package.json` have aliases of their own, which all start with a sign.
    const tail = path.replace(/^[@~#$](\w*\/)?/, '');
    const absolute = tsconfigOf(from)
      .aliases(path)
      .map((each) => resolve(each));
    return { absolute, tail: tail !== path || path.includes('/') ? tail : undefined };
  },
};

function moduleIn(statement: Node): string | undefined {
  return statement.child('source')?.text.slice(1, -1);
}
