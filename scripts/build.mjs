// Bundles the extension, its threads, the command line and the webviews into dist/.
import { copyFile } from 'node:fs/promises';
import { build } from 'esbuild';

await build({
  entryPoints: { cli: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
});
for (const name of ['', '-typescript', '-tsx', '-python']) {
  await copyFile(`node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter${name}.wasm`, `dist/tree-sitter${name}.wasm`);
}
