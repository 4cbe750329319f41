import { dirname, resolve } from 'node:path';
import { callAround, unwrap } from '../shapes';
import type { Import, Language, Node } from '../tree';

export const python: Language = {
  moduleEndings: ['.py', '/__init__.py'],
  constructorName: '__init__',
  comment: '#',
  conditionIndex: 1,
  hasBlockScope: false,
  hasFormatStrings: true,
  hasPackages: true,
  hasUnorderedSets: true,
  hasAsyncFiles: false,
  evaluatesDefaultsOnce: true,
  keepsUnknownEscapes: true,
  isSelf: (node) => node.kind === 'name' && /^(self|cls)$/.test(node.text),
  bodyOf({ children, end }) {
    const [opening] = children;
    const prefix = opening?.text.toLowerCase() ?? '';
    const start = opening?.end ?? end;
    return {
      start,
      end: children.at(-1)?.start ?? start,
      isRaw: prefix.includes('r'),
      doublesBraces: prefix.includes('f'),
    };
  },
  joinOf(list) {
    const call = callAround(list);
    // `os.path.join` joins no list.
    return call?.name === 'join' && unwrap(call.receiver ?? call.callee).kind === 'string' ? call : undefined;
  },
  importsIn(statement) {
    if (statement.type !== 'import_statement' && statement.type !== 'import_from_statement') return [];
    const from = statement.child('module_name')?.text;
    return statement.children.flatMap((item): [Node, Import][] => {
      const dotted = item.child('name') ?? item;
      const local = item.child('alias') ?? dotted.children[0];
      if (item.field !== 'name' || !local) return [];
      const module = from ?? (item.child('alias') ? dotted.text : local.text);
      return [[local, { module, name: from ? dotted.text : '*' }]];
    });
  },
  moduleIn: (statement) => statement.child('module_name')?.text,
  pathOf(from, module) {
    const name = module.replace(/^\.+/, '');
    const dots = module.length - name.length;
    const path = name.replaceAll('.', '/');
    return dots
      ? { absolute: [resolve(dirname(from.path), '../'.repeat(dots - 1), path)] }
      : { absolute: [], tail: path };
  },
};
