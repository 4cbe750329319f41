import { expect, test } from 'vitest';
import { decode, HOLE } from '../../src/source/syntax/strings';
import { project } from './project';

test.each([
  ['a.ts', String.raw`'a\n\u00e9\u{1F600}\'\q'`, "a\né😀'q"],
  ['a.ts', '`a\r\n${b}\\``', `a\n${HOLE}\``],
  ['a.ts', "'a ' + b + ('c' + `d`)", `a ${HOLE}cd`],
  ['a.py', String.raw`f"{{a}} {b:%H}\d\x41"`, `{a} ${HOLE}\\dA`],
  ['a.py', String.raw`r"a\n{{"`, 'a\\n{{'],
  ['a.py', '("""\\\na"""  # why\n f"{b}")', `a${HOLE}`],
])('decodes %s %j', async (name, source, text) => {
  const { node } = await project({ [name]: `x = ${source}` });
  const literal = decode(node(name, source));
  expect(literal.text).toBe(text);
  expect(literal.offsets).toHaveLength(text.length);
});

test('maps decoded text back to the source', async () => {
  const source = 'x = `😀\\n${a}z`';
  const { node } = await project({ 'a.ts': source });
  const { text, offsets, holes } = decode(node('a.ts', source.slice(4)));
  expect(offsets[text.indexOf('z')]).toBe(source.indexOf('z'));
  expect(holes.map(({ value, node }) => [value.text, node.text])).toEqual([['a', '${a}']]);
});
