// Bundles the extension, its threads, the command line and the webviews into dist/. --debug adds source maps.
import { chmod, copyFile, cp, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { lateImports, packedVocabulary, pricesBySeller, requiredBuiltins, writeTables } from './late-loading.mjs';
import { noticesFor } from './notices.mjs';

// CommonJS dependencies expect these three names, which an ES module lacks.
const COMMONJS_GLOBALS = [
  "import{createRequire as requireFrom}from'node:module';",
  "import{fileURLToPath as fileUrlToPath}from'node:url';",
  'const require=requireFrom(import.meta.url),__filename=fileUrlToPath(import.meta.url),__dirname=fileUrlToPath(new URL(".",import.meta.url));',
].join('');

const isDebug = process.argv.includes('--debug');
const common = {
  bundle: true,
  minify: !isDebug,
  sourcemap: isDebug && 'inline',
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
};
const node = { ...common, platform: 'node', target: 'node20' };
const modules = {
  ...node,
  outdir: 'dist',
  format: 'esm',
  banner: { js: COMMONJS_GLOBALS },
  plugins: [packedVocabulary, pricesBySeller],
};

// The editor looks up the calling extension on each require('vscode'), so all modules share one call.
const oneVscode = {
  name: 'one-vscode',
  setup(bundle) {
    bundle.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'host' ? { path, external: true } : { path, namespace: 'host' },
    );
    bundle.onLoad({ filter: /./, namespace: 'host' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

await rm('dist', { recursive: true, force: true });

// The modules share their code in small chunks, and Node takes a millisecond for each. So the command line, its report and
// its what-if are one file each. What they import late comes from the shared chunks, and so has its own copy of any state.
const late = {};
const whole = await build({
  ...modules,
  entryPoints: { cli: 'src/cli/main.ts', 'api-report': 'src/api/report.ts', 'api-whatif': 'src/api/whatif.ts' },
  plugins: [...modules.plugins, lateImports(late), requiredBuiltins],
});
delete late['api-report'];
delete late['api-whatif'];

const results = await Promise.all([
  whole,
  build({
    ...modules,
    entryPoints: {
      ...late,
      index: 'src/api/index.ts',
      'capture-thread': 'src/capture/record/thread.ts',
      'template-thread': 'src/template/thread.ts',
      'log-worker': 'src/worker/log-worker.ts',
      'source-worker': 'src/worker/source-worker.ts',
      'proof-worker': 'src/worker/proof-worker.ts',
      'run-typescript': 'examples/run-typescript.mjs',
    },
    splitting: true,
  }),
  build({ ...node, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.cjs', plugins: [oneVscode] }),
  // Every Node in a capture parses the hook, however old it is.
  build({ ...node, entryPoints: ['src/capture/hooks/node/main.ts'], outfile: 'dist/hooks/node.cjs', target: 'node16' }),
  build({
    ...common,
    entryPoints: ['sidebar', 'map', 'diff', 'whatif', 'fix', 'verify', 'compare'].map((page) => ({
      in: `webview/${page}/main.tsx`,
      out: page,
    })),
    outdir: 'dist/webview',
    loader: { '.ttf': 'file' },
    format: 'esm',
    target: 'es2022',
  }),
  // A report is one file, so its font goes inside its styles.
  build({
    ...common,
    entryPoints: [{ in: 'webview/report/main.tsx', out: 'report' }],
    outdir: 'dist/webview',
    loader: { '.ttf': 'dataurl' },
    target: 'es2022',
  }),
]);

await writeTables();
for (const name of ['', '-typescript', '-tsx', '-python']) {
  await copyFile(`node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter${name}.wasm`, `dist/tree-sitter${name}.wasm`);
}
await cp('src/capture/hooks/python', 'dist/hooks/python', {
  recursive: true,
  filter: (path) => !/__pycache__|pyproject/.test(path),
});
await copyFile('src/capture/hooks/paths.json', 'dist/hooks/python/_cacheblame/paths.json');
const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
// The vocabulary and the prices come from two libraries, though none of their code does.
await writeFile(
  'dist/NOTICES.txt',
  await noticesFor([...inputs, 'node_modules/gpt-tokenizer', 'node_modules/@pydantic/genai-prices']),
);
await chmod('dist/cli.js', 0o755);
