import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isInside, pathFrom, realPath, spelledUnder, spellingIn } from '../../src/system/paths';
import { tempFolder } from '../capture/harness';
import { link } from '../links';

test('a folder holds itself and what lies under it, and no folder whose name only starts alike', () => {
  const shop = join(tempFolder(), 'shop');
  const inside = [shop, join(shop, '..hidden'), `${shop}2`, join(shop, '..')].map((path) => isInside(path, shop));
  expect(inside).toEqual([true, true, false, false]);
  expect([pathFrom(shop, join(shop, 'a', 'b')), pathFrom(shop, shop)]).toEqual(['a/b', '.']);
});

test('a path through a link names the same folder, also where its end does not exist', () => {
  const root = tempFolder();
  const [real, linked] = [join(root, 'real'), join(root, 'linked')];
  mkdirSync(real);
  link(real, linked, 'junction');
  expect(realPath(join(linked, 'new', 'a.ts'))).toBe(join(real, 'new', 'a.ts'));
  expect([spellingIn(join(linked, 'a.ts'), real), spellingIn(root, real)]).toEqual([linked, undefined]);
  expect(spelledUnder(linked, join(real, 'a.ts'))).toBe(join(linked, 'a.ts'));
  expect(spelledUnder(real, join(root, 'a.ts'))).toBe(join(root, 'a.ts'));
});

test('a network share that a log names is not looked at', () => {
  const look = vi.spyOn(realpathSync, 'native').mockImplementation((path) => path);
  spellingIn('//host.invalid/share/agent.js', process.cwd());
  const looked = look.mock.calls.flat().join();
  look.mockRestore();
  expect(looked).not.toContain('host.invalid');
});
