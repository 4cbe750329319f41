import { expect, test, vi } from 'vitest';
import { printable, printJson } from '../../src/cli/terminal';

test.each(['::warning::x', ' \u00a0::error::x', 'say ##[warning]x', 'say ##vso[task.complete]'])(
  'no CI runner takes %s for a command once it is printable',
  (text) => expect(printable(text)).not.toMatch(/^\s*::|##(vso)?\[/),
);

test('other colons and brackets stay', () => {
  expect(printable('std::map [1] ## Title')).toBe('std::map [1] ## Title');
});

test('JSON spells no command and keeps its value', () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  printJson(['##[warning]x']);
  const [[printed]] = log.mock.calls;
  log.mockRestore();
  expect([printed.includes('##['), JSON.parse(printed)]).toEqual([false, ['##[warning]x']]);
});

test('a long report is printed in pieces that join to the same JSON', () => {
  const report = {
    version: 1,
    turns: Array.from({ length: 250 }, (_, n) => ({ n, notes: ['"turns": []'] })),
    findings: [{ turns: [] }],
  };
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  printJson(report);
  const pieces = log.mock.calls.flat();
  log.mockRestore();
  expect(pieces.length).toBeGreaterThan(1);
  expect(JSON.parse(pieces.join('\n'))).toEqual(report);
});
