// The stretches of a template file that are prompt text: its strings in YAML and TOML, and otherwise all of it.
import { parseAllDocuments, visit } from 'yaml';
import { once } from '../../core/base/memoise';
import type { CodeRange } from '../syntax/change';
import type { SourceFile } from '../syntax/tree';

export interface FileText extends CodeRange {
  /** `\n` stands for a line break. */
  hasEscapes: boolean;
}

const TOML_STRING = /"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'/g;

export const textsIn = once((file: SourceFile): FileText[] => {
  if (/\.ya?ml$/.test(file.path)) return yamlStrings(file);
  if (!file.path.endsWith('.toml')) return [{ file, start: 0, end: file.text.length, hasEscapes: false }];
  return Array.from(file.text.matchAll(TOML_STRING), ({ 0: string, index }) => {
    const quote = /^("""|''')/.test(string) ? 3 : 1;
    return { file, start: index + quote, end: index + string.length - quote, hasEscapes: string.startsWith('"') };
  });
});

function yamlStrings(file: SourceFile): FileText[] {
  const strings: FileText[] = [];
  for (const document of parseAllDocuments(file.text)) {
    visit(document, {
      Scalar(role, { range, type }) {
        if (!range || role === 'key') return;
        const quote = type?.startsWith('QUOTE') ? 1 : 0;
        const start = type?.startsWith('BLOCK') ? file.text.indexOf('\n', range[0]) + 1 : range[0] + quote;
        strings.push({ file, start, end: range[1] - quote, hasEscapes: type === 'QUOTE_DOUBLE' });
      },
    });
  }
  return strings;
}
