import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';
import { plainCode } from './scripts/plain-code.mjs';

export default ts.config(
  { ignores: ['dist', '.editor-test', 'test/**/fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { ...plainCode, '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  { files: ['src/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'error' } },
  {
    files: ['src/core/**'],
    rules: {
      'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'core has no clock.' }],
    },
  },
);
