import { expect, test } from 'vitest';
import { bindingOf } from '../../src/source/semantic/scopes';
import { callSitesOf } from '../../src/source/semantic/call-graph';
import { definitionsOf, externalNameOf } from '../../src/source/semantic/symbols';
import { project } from './project';

test('a name means the nearest declaration', async () => {
  const { node } = await project({ 'a.ts': 'let x = 1; function f() { { let x = 2; } x += 3; return x; }' });
  const { definitions } = bindingOf(node('a.ts', 'x'))!;
  expect(definitions.map(({ kind, value }) => [kind, value?.text])).toEqual([
    ['value', '1'],
    ['append', '3'],
  ]);
});

test('Python has function scopes and `global`', async () => {
  const { node } = await project({ 'a.py': 'x = 1\ndef f():\n  x = 2\ndef g():\n  global x\n  x = 3\nprint(x)' });
  expect(bindingOf(node('a.py', 'x'))!.definitions.map(({ value }) => value?.text)).toEqual(['1', '3']);
});

test.each([
  ['a renamed import', "import { text as p } from './lib/text.js'; use(p)", 'p'],
  ['a barrel', "import { text } from './lib'; use(text)", 'text'],
  ['an alias', "import { text } from '@/lib/text'; use(text)", 'text'],
  ['a namespace', "import * as all from './lib/text'; use(all.text)", 'all.text'],
  ['a default export', "import main from './lib/text'; use(main)", 'main'],
  ['require', "const { other } = require('./old'); use(other)", 'other'],
])('follows %s', async (_, source, name) => {
  const { node } = await project({
    'lib/text.ts': "export const text = 'found'; export default text;",
    'lib/index.ts': "export * from './text'; export * from '.';",
    'old.js': "module.exports = { other: 'found' };",
    'a.ts': source,
  });
  expect(definitionsOf(node('a.ts', name)).map(({ value }) => value?.text)).toEqual(["'found'"]);
});

test.each([
  ['from .prompts import TEXT\nuse(TEXT)', 'TEXT'],
  ['from app.prompts import *\nuse(TEXT)', 'TEXT'],
  ['from . import prompts\nuse(prompts.TEXT)', 'prompts.TEXT'],
  ['import app.prompts\nuse(app.prompts.TEXT)', 'app.prompts.TEXT'],
])('follows %j', async (source, name) => {
  const files = { 'src/app/__init__.py': '', 'src/app/prompts.py': "TEXT = 'found'", 'src/app/a.py': source };
  const { node } = await project(files);
  const definitions = definitionsOf(node('src/app/a.py', name));
  expect(definitions.map(({ value }) => value?.text)).toEqual(["'found'"]);
});

test('finds the calls of a method through fields, types and inheritance', async () => {
  const { node } = await project({
    'base.py': 'class Base:\n  def run(self, text): pass',
    'a.py': `from base import Base
class Child(Base): pass
class App:
  def __init__(self): self.child = Child()
  def go(self, base: Base, other):
    self.child.run(1)
    base.run(2)
    other.run(3)`,
  });
  const calls = callSitesOf(node('base.py', 'run').parent!);
  expect(calls.map(({ args }) => args[0].text)).toEqual(['1', '2']);
});

test('knows a dependency by its own name', async () => {
  const { node } = await project({ 'a.py': 'from datetime import datetime as dt\ndt.now()' });
  expect(externalNameOf(node('a.py', 'dt.now'))).toBe('datetime.datetime.now');
});
