// Build plugins that keep the start quick.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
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

// No update was asked for, so this gives the bundled list and fetches nothing.
const providers = await waitForUpdate();

/** A seller's prices are read from their file, and only once one of its models is looked up. */
export const pricesBySeller = {
  name: 'prices-by-seller',
  setup(bundle) {
    bundle.onLoad({ filter: /price-list.data\.ts$/ }, () => {
      const sellers = providers.map(({ id, api_pattern, model_match, fallback_model_providers }) => {
        return { id, api_pattern, model_match, fallback_model_providers };
      });
      const contents = `
        import { readFileSync } from 'node:fs';
        export const SELLERS = ${JSON.stringify(sellers)};
        export const modelsOf = (id) => JSON.parse(readFileSync(new URL('prices/' + id + '.json', import.meta.url), 'utf8'));`;
      return { contents };
    });
  },
};

/** An import of one of Node's modules loads all that it could ever need, such as Web Crypto. `require` does not. */
export const requiredBuiltins = {
  name: 'required-builtins',
  setup(bundle) {
    bundle.onResolve({ filter: /^node:/ }, ({ kind, path }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : { path, external: true },
    );
    bundle.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** Writes the files that the plugins above refer to. */
export async function writeTables() {
  const { code } = await transform(await readFile('src/core/base/tokenizer/vocabulary.ts', 'utf8'), { loader: 'ts' });
  const { packVocabulary } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  await writeFile('dist/vocabulary.bin', packVocabulary(ranks));

  await mkdir('dist/prices');
  for (const provider of providers) {
    const models = provider.models.map(({ id, match, context_window, prices }) => ({
      id,
      match,
      context_window,
      prices,
    }));
    await writeFile(`dist/prices/${provider.id}.json`, JSON.stringify(models));
  }
}
