import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TOPICS } from '../../src/editor/manual';

test.each(Object.values(TOPICS))('the link to %s leads to a part of the manual', (link) => {
  const [page, anchor] = link.split('#');
  const headings = readFileSync(`docs/${page}`, 'utf8').match(/(?<=^#+ ).*/gm);
  const anchors = headings.map((heading) => heading.toLowerCase().replaceAll(' ', '-'));
  expect(anchors).toContain(anchor ?? anchors[0]);
});
