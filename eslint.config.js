import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

const PARTS = ['logs', 'capture', 'source', 'api', 'mcp', 'worker', 'editor', 'cli'];

/** A part may import `core` and the parts named here. Types may come from anywhere but `vscode`. */
function imports(files, allowed, more = []) {
  const parts = PARTS.filter((part) => !allowed.includes(part));
  const patterns = [
    { regex: `^(\\.\\./)+(src/)?(${parts.join('|')})/`, allowTypeImports: true, message: 'See ARCHITECTURE.md.' },
    ...(allowed.includes('editor') ? [] : [{ group: ['vscode'], message: 'Only src/editor imports vscode.' }]),
    ...more,
  ];
  return { files, rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

const SOURCE_LAYERS = ['syntax', 'semantic', 'flow', 'frameworks', 'prompt', 'lint', 'blame', 'edit', 'fixes'];

/** A folder of src/source imports only from those before it. */
function sourceLayer(layer, index) {
  const later = SOURCE_LAYERS.slice(index + 1).join('|');
  const patterns = later ? [{ regex: `^(\\.\\./)+(${later})/`, message: 'See ARCHITECTURE.md.' }] : [];
  return imports([`src/source/${layer}/**`], ['source'], patterns);
}

export default ts.config(
  { ignores: ['dist', '.editor-test', 'test/**/fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  imports(['src/core/**'], [], [{ regex: '^node:(?!crypto$)', message: 'core does no I/O.' }]),
  imports(['src/logs/**'], ['logs'], [{ regex: '^(\\.\\./)+capture/', message: 'See ARCHITECTURE.md.' }]),
  imports(['src/capture/**'], ['logs', 'capture']),
  imports(['src/source/**'], ['source']),
  SOURCE_LAYERS.map(sourceLayer),
  { files: ['src/source/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'error' } },
  imports(['src/api/**'], ['logs', 'capture', 'source', 'api']),
  imports(['src/mcp/**'], ['logs', 'capture', 'api', 'mcp']),
  imports(['src/worker/**'], ['logs', 'capture', 'source', 'api', 'worker']),
  imports(['src/cli/**'], ['logs', 'capture', 'source', 'api', 'mcp', 'cli']),
  imports(['src/editor/**'], ['logs', 'capture', 'worker', 'editor']),
  imports(['webview/**'], []),
  {
    files: ['src/core/**'],
    rules: {
      'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'core has no clock.' }],
    },
  },
);
