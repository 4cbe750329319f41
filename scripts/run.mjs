// Runs a TypeScript script that imports from src/. Node 20 cannot do that by itself.
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [entry] = process.argv.splice(2, 1);
const outfile = resolve(`node_modules/.cache/cacheblame/${basename(entry)}.mjs`);
const banner = {
  js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);",
};
await build({
  entryPoints: [entry],
  outfile,
  banner,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});
await import(pathToFileURL(outfile));
