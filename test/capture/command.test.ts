import { expect, test } from 'vitest';
import { onWindows } from '../../src/capture/command';

const env = { PATH: 'C:\\bin;"C:\\Program Files\\nodejs"', PATHEXT: '.EXE;.CMD' };
const files = ['C:\\bin\\python3.12.EXE', 'C:\\Program Files\\nodejs\\npx', 'C:\\Program Files\\nodejs\\npx.CMD'];
const invoke = (command, ...args) => onWindows(command, args, env, (path) => files.includes(path));

test('starts a program directly', () => {
  expect(invoke('python3.12', 'a & b')).toEqual({ file: files[0], args: ['a & b'] });
});

test('starts a batch file through cmd.exe, with its arguments kept as text', () => {
  const { file, args, verbatim } = invoke('npx', 'tsx', 'a & b', 'say "hi"', 'C:\\my dir\\', '%PATH%', '');
  expect([file, verbatim]).toEqual(['cmd.exe', true]);
  expect(args.at(-1)).toBe(
    String.raw`""C:\Program Files\nodejs\npx.CMD" tsx "a & b" "say ""hi""" "C:\my dir\\" "%%cd:~,%PATH%%cd:~,%" """`,
  );
});

test('refuses a line break, at which cmd.exe would drop the rest', () => {
  expect(() => invoke('npx', 'a\nb')).toThrow('line break');
});
