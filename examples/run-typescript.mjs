// Runs a TypeScript example on any Node from 20, with nothing installed beside it: node run-typescript.mjs FILE
// The extension ships this file as a bundle that holds the Anthropic SDK.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { runInThisContext } from 'node:vm';
import * as anthropic from '@anthropic-ai/sdk';
import { transform } from 'sucrase';

const loaded = new Map();

if (!process.argv[2]) {
  console.error('Usage: node run-typescript.mjs FILE');
  process.exit(2);
}
try {
  // Only the entry file may use await at its top level.
  await evaluate(resolve(process.argv[2]), {}, 'async');
} catch (error) {
  // Node would print the line that threw and every frame, which in the bundle are minified.
  const lines = String(error?.stack ?? error).split('\n');
  console.error(lines.filter((line) => !/^\s+at /.test(line) || /\.ts:\d/.test(line)).join('\n'));
  process.exitCode = 1;
}

function evaluate(file, exports, modifier = '') {
  const run = runInThisContext(`(${modifier} function (exports, require) {${compile(file)}\n})`, { filename: file });
  return run(exports, (name) => load(name, file));
}

function compile(file) {
  const source = readFileSync(file, 'utf8');
  try {
    return transform(source, { transforms: ['typescript', 'imports'] }).code;
  } catch (error) {
    // Sucrase loses its place in some broken files, such as one with an unclosed string.
    if (!error.loc) throw new SyntaxError(`${file} is not valid TypeScript.`, { cause: error });
    const { line, column } = error.loc;
    throw new SyntaxError(`${file}:${line}:${column}: ${error.message}\n${source.split('\n')[line - 1]}`, {
      cause: error,
    });
  }
}

function load(name, importer) {
  if (name === '@anthropic-ai/sdk') return { ...anthropic, __esModule: true };
  if (!name.startsWith('.')) return createRequire(importer)(name);

  const file = resolve(dirname(importer), `${name.replace(/\.[jt]s$/, '')}.ts`);
  if (!loaded.has(file)) {
    loaded.set(file, {});
    evaluate(file, loaded.get(file));
  }
  return loaded.get(file);
}
