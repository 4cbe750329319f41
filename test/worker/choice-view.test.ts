import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { viewed } from '../../src/api/editor/choice-view';

test('a choice shows as numbered lines, and its view holds no path of the machine', () => {
  const folder = resolve('shop');
  const files = [
    { file: resolve(folder, 'src/prompt.py'), before: 'a\r\nb\r\nclock\r\nc\r\nd', after: 'a\r\nb\r\nc\r\nd' },
    { file: resolve(folder, 'new.py'), before: undefined, after: 'one' },
  ];
  const { view } = viewed({ id: 'move', files }, folder);
  const line = (kind, number, text) => ({ kind, number, text });
  expect(view).toEqual({
    id: 'move',
    diffs: [
      {
        name: 'src/prompt.py',
        isNew: false,
        hunks: [[line('same', 2, 'b'), line('removed', 3, 'clock'), line('same', 3, 'c')]],
      },
      { name: 'new.py', isNew: true, hunks: [[line('added', 1, 'one')]] },
    ],
  });
});
