import { readdir, readFile } from 'node:fs/promises';

/** The licence of every package that has a file among `inputs`. */
export async function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map(async (folder) => {
    const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
    const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
    const texts = await Promise.all(files.map((file) => readFile(`${folder}/${file}`, 'utf8')));
    return [`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join('\n\n');
  });
  return `${['Cacheblame bundles these packages.', ...(await Promise.all(notices))].join(`\n\n${'='.repeat(80)}\n\n`)}\n`;
}
