import { once } from '../../../core/base/memoise';
import type { SourceFile } from '../tree';
import { javascriptWriter } from './javascript-writer';
import { pythonWriter } from './python-writer';
import type { Writer } from './writer';

export const writerOf = once((file: SourceFile): Writer =>
  file.grammar === 'python' ? pythonWriter(file) : javascriptWriter(file),
);
