// Writes the README that the editor shows on the extension's page. That page follows only links to the web, and loads only
// pictures from the web. So links become words, and the page says where the manual and the pictures are.
import { readFile, writeFile } from 'node:fs/promises';

const PICTURE = /!\[[^\]]*\]\((?!https:)[^)]*\)/g;
const LINK = /\[([^\]]+)\]\((?!https?:)[^)]*\)/g;

const WHERE =
  'To see it at work, run **Cacheblame: Try the Example**. **Cacheblame: Open the Manual** has the guides below, with their pictures.';

const readme = await readFile('README.md', 'utf8');
await writeFile('dist/README.md', readme.replace(PICTURE, WHERE).replace(LINK, '$1'));
