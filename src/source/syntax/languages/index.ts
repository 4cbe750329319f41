import { once } from '../../../core/base/memoise';
import { isPython } from '../file';
import type { SourceFile } from '../tree';
import { javascriptWriter } from './javascript-writer';
import { pythonWriter } from './python-writer';
import type { Writer } from './writer';

export const writerOf = once((file: SourceFile): Writer =>
  isPython(file) ? pythonWriter(file) : javascriptWriter(file),
);
