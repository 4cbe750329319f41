// Build plugins that keep the start quick.
import { readFile, writeFile } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { waitForUpdate } from '@pydantic/genai-prices';
import { transform } from 'esbuild';
import ranks from 'gpt-tokenizer/bpeRanks/o200k_base';

/**
 * Leaves the modules that are imported late out of a bundle, and adds each to `entries`, by the name of its file, for
 * another build to make.
 */
export function lateImports(entries) {
  return {
    name: 'late-imports',
    setup(bundle) {
      bundle.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined;
        const file = resolve(resolveDir, path);
        const name = relative('src', file).replace(/[\\/]/g, '-');
        entries[name] = file;
        return { path: `./${name}.js`, external: true };
      });
    },
  };
}

/** The tokenizer's vocabulary is read from its file, and only once a count is needed. */
export const packedVocabulary = {
  name: 'packed-vocabulary',
  setup(bundle) {
    bundle.onLoad({ filter: /tokenizer.o200k\.ts$/ }, async () => {
      const contents = `
        import { readFileSync } from 'node:fs';
        export const packedO200k = () => readFileSync(new URL('vocabulary.bin', import.meta.url));`;
      return { contents };
    });
  },
};

/** The fields of the price list that no look-up of a price reads. */
const UNREAD = new Set(['name', 'description', 'price_comments', 'pricing_urls', 'extractors']);

/**
 * The price library holds its list as a literal in code, which would add a fifth to the time of a short report. It has
 * no entry point without that list, so the literal is swapped for a JSON file.
 */
export const pricesAsJson = {
  name: 'prices-as-json',
  setup(bundle) {
    bundle.onResolve({ filter: /^\.\/prices\.json$/ }, ({ path }) => ({ path, external: true }));
    bundle.onLoad({ filter: /genai-prices.dist.index\.js$/ }, async ({ path }) => {
      const code = await readFile(path, 'utf8');
      const [list] = /(?<=^const \w+ = )\[[^]*?\n\]/.exec(code) ?? [];
      if (!list) throw new Error('The price library no longer starts with its list of providers.');
      return { contents: code.replace(list, "require('./prices.json')") };
    });
  },
};

/** Writes the files that the two plugins above refer to. */
export async function writeTables() {
  const { code } = await transform(await readFile('src/core/base/tokenizer/vocabulary.ts', 'utf8'), { loader: 'ts' });
  const { packVocabulary } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  await writeFile('dist/vocabulary.bin', packVocabulary(ranks));
  // No update was asked for, so this gives the bundled list and fetches nothing.
  const providers = await waitForUpdate();
  await writeFile(
    'dist/prices.json',
    JSON.stringify(providers, (key, value) => (UNREAD.has(key) ? undefined : value)),
  );
}
