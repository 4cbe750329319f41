// Build plugins that keep the two large tables of our dependencies from slowing down every start.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { SEPARATOR } from './ranks.mjs';

/** The tokenizer is a file of its own, which is read only once a count is needed. */
export const lateTokenizer = {
  name: 'late-tokenizer',
  setup(bundle) {
    bundle.onResolve({ filter: /^gpt-tokenizer\// }, () => ({ path: './tokenizer.cjs', external: true }));
  },
};

/** The vocabulary is a text file that `Ranks` searches. Single bytes, and tokens that are no text, stay code. */
export const vocabularyAsText = {
  name: 'vocabulary-as-text',
  setup(bundle) {
    bundle.onLoad({ filter: /bpeRanks/ }, async ({ path }) => {
      const { default: tokens } = await import(pathToFileURL(path));
      const end = String.fromCharCode(SEPARATOR);
      const isText = (token) => typeof token === 'string' && Buffer.byteLength(token) > 1 && !token.includes(end);
      await write('vocabulary.txt', tokens.map((token) => (isText(token) ? token : '') + end).join(''), 'utf16le');
      const others = Object.fromEntries([...tokens.entries()].filter(([, token]) => !isText(token)));
      const contents = `
        import { readFileSync } from 'node:fs';
        import { Ranks } from './ranks.mjs';
        const tokens = Object.assign(new Array(${tokens.length}), ${JSON.stringify(others)});
        const { buffer, byteOffset, length } = readFileSync(__dirname + '/vocabulary.txt');
        tokens.ranks = new Ranks(new Uint16Array(buffer, byteOffset, length / 2), tokens);
        export default tokens;`;
      return { contents, resolveDir: import.meta.dirname };
    });
    bundle.onLoad({ filter: /BytePairEncodingCore\.js$/ }, async ({ path }) => {
      const code = await readFile(path, 'utf8');
      const contents = code.replace(/(?<=this\.bytePairStringRankEncoder = ).*(?=;)/, 'bytePairRankDecoder.ranks');
      if (contents === code) throw new Error('The tokenizer no longer keeps its ranks in bytePairStringRankEncoder.');
      return { contents };
    });
  },
};

/** The price list is a literal in code, and loads in half the time as JSON. */
export const pricesAsJson = {
  name: 'prices-as-json',
  setup(bundle) {
    bundle.onResolve({ filter: /^\.\/prices\.json$/ }, ({ path }) => ({ path, external: true }));
    bundle.onLoad({ filter: /genai-prices.dist.index\.js$/ }, async ({ path }) => {
      const code = await readFile(path, 'utf8');
      const [list] = /(?<=^const \w+ = )\[[^]*?\n\]/.exec(code) ?? [];
      if (!list) throw new Error('The price library no longer starts with its list of providers.');
      await write('prices.json', JSON.stringify(runInNewContext(list)));
      return { contents: code.replace(list, "require('./prices.json')") };
    });
  },
};

async function write(name, text, encoding) {
  await mkdir('dist', { recursive: true });
  await writeFile(`dist/${name}`, text, encoding);
}
