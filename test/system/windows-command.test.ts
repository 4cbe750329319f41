import { expect, test } from 'vitest';
import { onWindows } from '../../src/system/windows-command';

const env = { PATH: 'C:\\bin;"C:\\Program Files\\nodejs"', PATHEXT: '.EXE;.CMD' };
const files = [
  'C:\\bin\\python3.12.exe',
  'C:\\Program Files\\nodejs\\npx',
  'C:\\Program Files\\nodejs\\npx.cmd',
  'C:\\shop\\tools\\start.cmd',
];
const invoke = (program, ...args) =>
  onWindows(program, args, { cwd: 'C:\\shop', env, isFile: (path) => files.includes(path) });

test('starts a program directly', () => {
  expect(invoke('python3.12', 'a & b')).toEqual({ file: files[0], args: ['a & b'] });
});

test('starts a batch file through cmd.exe, with its arguments kept as text', () => {
  const { file, args, isVerbatim } = invoke('npx', 'tsx', 'a & b', 'say "hi"', 'C:\\my dir\\', '%PATH%', '');
  expect([file, isVerbatim]).toEqual(['cmd.exe', true]);
  expect(args.at(-1)).toBe(
    String.raw`""C:\Program Files\nodejs\npx.cmd" tsx "a & b" "say ""hi""" "C:\my dir\\" "%%cd:~,%PATH%%cd:~,%" """`,
  );
});

test('looks for a relative path in the folder where the command runs', () => {
  expect(invoke('tools/start').args.at(-1)).toBe('"C:\\shop\\tools\\start.cmd"');
});

test('refuses a line break, at which cmd.exe would drop the rest', () => {
  expect(() => invoke('npx', 'a\nb')).toThrow('line break');
});

test.each([
  [['cmd', '/c', 'node "my agent.js" && echo "done"'], '/s /c "node "my agent.js" && echo "done""'],
  [['CMD.EXE', '/D', '/S', '/C', 'exit 3'], '/s /D /C "exit 3"'],
  [['cmd', '/c', 'C:\\my bin\\a.exe', 'a b', '&&', 'echo', '%A%'], '/s /c ""C:\\my bin\\a.exe" "a b" && echo %A%"'],
  [['cmd', '/c', 'C:\\Program Files\\nodejs\\npx'], '/s /c ""C:\\Program Files\\nodejs\\npx""'],
])('hands cmd.exe its own line: %j', (command, line) => {
  const { args, isVerbatim } = invoke(...command);
  expect([args.join(' '), isVerbatim]).toEqual([line, true]);
});
