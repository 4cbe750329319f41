import { readdir, readFile } from 'node:fs/promises';

const RULE = `\n\n${'='.repeat(80)}\n\n`;

/** Works under the MIT licence that reach the bundle inside another package, or as data. */
const EMBEDDED = [
  { work: 'tree-sitter, in tree-sitter.wasm', copyright: '2018 Max Brunsfeld' },
  { work: 'tree-sitter-typescript, in tree-sitter-typescript.wasm and -tsx.wasm', copyright: '2017 Max Brunsfeld' },
  { work: 'tree-sitter-python, in tree-sitter-python.wasm', copyright: '2016 Max Brunsfeld' },
  { work: '@earendil-works/pi-ai, whose catalogue gives some of the prices', copyright: 'Mario Zechner' },
];

/** The licence of every package that has a file among `inputs`, and of the embedded works. */
export async function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const packages = await Promise.all([...folders].sort().map(noticeOfPackage));
  const ownLicence = await readFile('LICENSE', 'utf8');
  const mitTerms = ownLicence.slice(ownLicence.indexOf('Permission is hereby granted')).trim();
  const embedded = EMBEDDED.map(({ work, copyright }) => `${work} (MIT)\n\nCopyright (c) ${copyright}\n\n${mitTerms}`);
  return `${['Cacheblame bundles these packages.', ...packages, ...embedded].join(RULE)}\n`;
}

async function noticeOfPackage(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(`${folder}/${file}`, 'utf8')));
  return [`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join('\n\n');
}
