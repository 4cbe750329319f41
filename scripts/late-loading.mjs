// Build plugins that keep the two large tables of our dependencies from slowing down every start.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { waitForUpdate } from '@pydantic/genai-prices';
import { transform } from 'esbuild';
import ranks from 'gpt-tokenizer/bpeRanks/o200k_base';

/** The tokenizer's vocabulary is packed here, and read only once a count is needed. */
export const packedVocabulary = {
  name: 'packed-vocabulary',
  setup(bundle) {
    bundle.onLoad({ filter: /tokenizer.o200k\.ts$/ }, async () => {
      const source = await readFile('src/core/base/tokenizer/vocabulary.ts', 'utf8');
      const { code } = await transform(source, { loader: 'ts' });
      const { packVocabulary } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
      await write('vocabulary.bin', packVocabulary(ranks));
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
      // No update was asked for, so this gives the bundled list and fetches nothing.
      const providers = await waitForUpdate();
      await write(
        'prices.json',
        JSON.stringify(providers, (key, value) => (UNREAD.has(key) ? undefined : value)),
      );
      return { contents: code.replace(list, "require('./prices.json')") };
    });
  },
};

async function write(name, data) {
  await mkdir('dist', { recursive: true });
  await writeFile(`dist/${name}`, data);
}
