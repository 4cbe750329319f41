// Build plugins that keep the two large tables of our dependencies from slowing down every start.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';

/** The tokenizer is a file of its own, which is read only once a count is needed. */
export const lateTokenizer = {
  name: 'late-tokenizer',
  setup(bundle) {
    bundle.onResolve({ filter: /^gpt-tokenizer\// }, () => ({ path: './tokenizer.cjs', external: true }));
  },
};

/** As a literal in code, the vocabulary takes three times as long to load. Its few tokens that are no text stay code. */
export const vocabularyAsText = {
  name: 'vocabulary-as-text',
  setup(bundle) {
    bundle.onLoad({ filter: /bpeRanks/ }, async ({ path }) => {
      const { default: tokens } = await import(pathToFileURL(path));
      const isText = (token) => typeof token === 'string' && !token.includes('\uffff');
      await write('vocabulary.txt', tokens.map((token) => (isText(token) ? token : '')).join('\uffff'), 'utf16le');
      const others = Object.fromEntries([...tokens.entries()].filter(([, token]) => !isText(token)));
      const texts = `require('node:fs').readFileSync(__dirname + '/vocabulary.txt', 'utf16le').split('\\uffff')`;
      return { contents: `export default Object.assign(${texts}, ${JSON.stringify(others)});` };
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
