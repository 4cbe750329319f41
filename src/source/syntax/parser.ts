import { join } from 'node:path';
import type { Node as SyntaxNode, Parser, TreeCursor } from '@vscode/tree-sitter-wasm';
import { type Grammar } from './file';
import { javascript } from './languages/javascript';
import { python } from './languages/python';
import { NO_CHILDREN, Node, type NodeKind, type SourceFile, type Syntax, type Tree } from './tree';

/** Deeper nodes are left out, which makes recursion over a tree safe. */
const MAX_DEPTH = 500;
/** Stands for them, so that no call or member is left without its parts. */
const TOO_DEEP = { name: 'ERROR', kind: 'other', named: true, leaf: true } as const;
/** Error recovery can take quadratic time. A file that needs longer counts as empty. */
const MAX_PARSE_MS = 2000;

const TYPES: Record<Exclude<NodeKind, 'other'>, string> = {
  name: 'identifier shorthand_property_identifier shorthand_property_identifier_pattern type_identifier',
  member: 'member_expression attribute',
  index: 'subscript_expression subscript',
  call: 'call_expression new_expression call',
  string: 'string template_string concatenated_string',
  object: 'object dictionary',
  pair: 'pair keyword_argument',
  list: 'array list tuple set expression_list',
  spread: 'spread_element list_splat dictionary_splat',
  comprehension: 'list_comprehension set_comprehension dictionary_comprehension generator_expression',
  binary: 'binary_expression binary_operator boolean_operator comparison_operator',
  ternary: 'ternary_expression conditional_expression',
  wrapper: 'parenthesized_expression await_expression await as_expression satisfies_expression non_null_expression',
  assignment: `variable_declarator assignment_expression augmented_assignment_expression public_field_definition
    assignment augmented_assignment named_expression`,
  function: `function_declaration function_expression generator_function generator_function_declaration arrow_function
    method_definition function_definition lambda`,
  class: 'class class_declaration abstract_class_declaration class_definition',
  return: 'return_statement',
  loop: 'for_statement for_in_statement while_statement do_statement',
};
const KINDS = new Map(
  Object.entries(TYPES).flatMap(([kind, types]) => types.split(/\s+/).map((type) => [type, kind as NodeKind])),
);

/** The types of node whose children are never needed. Asking for them would cost a call into WebAssembly. */
const LEAF =
  /^(\w*property_|type_)?identifier(_pattern)?$|^(string_(start|end|fragment)|comment|number|integer|this|true|false|none|null|predefined_type|jsx_text)$/;

interface NodeType {
  name: string;
  kind: NodeKind;
  named: boolean;
  leaf: boolean;
}

let loading: Promise<void> | undefined;
let parsers: Record<Grammar, Copier> | undefined;

/** The runtime is one for each thread and a grammar cannot be unloaded, so all workspaces share them. */
export const syntax: Syntax = {
  parse(file, grammar) {
    if (!parsers) throw new Error(`Cannot parse ${file.relativePath}: the parser is not loaded.`);
    return parsers[grammar].parse(file);
  },
  languageOf: (grammar) => (grammar === 'python' ? python : javascript),
};

export function loadParser(folder: string): Promise<void> {
  loading ??= load(folder);
  return loading;
}

async function load(folder: string): Promise<void> {
  const { default: treeSitter } = await import('@vscode/tree-sitter-wasm');
  await treeSitter.Parser.init({ locateFile: (name) => join(folder, name) });
  const parserFor = async (grammar: Grammar): Promise<Copier> => {
    const language = await treeSitter.Language.load(join(folder, `tree-sitter-${grammar}.wasm`));
    return new Copier(new treeSitter.Parser().setLanguage(language));
  };
  parsers = {
    typescript: await parserFor('typescript'),
    tsx: await parserFor('tsx'),
    python: await parserFor('python'),
  };
}

/** Parses a file, copies its tree and frees the original at once. */
class Copier {
  private readonly types: NodeType[] = [];

  constructor(private readonly parser: Parser) {}

  parse(file: SourceFile): Tree {
    const root = new Node(file, undefined, 'program', 'other', null, 0, file.text.length);
    const deadline = performance.now() + MAX_PARSE_MS;
    const tree = this.parser.parse(file.text, null, { progressCallback: () => performance.now() > deadline });
    if (!tree) {
      this.parser.reset();
      return { root, comments: [], errors: [root] };
    }
    const cursor = tree.walk();
    try {
      const comments: Node[] = [];
      this.copyChildren(cursor, root, comments, 0);
      return { root, comments, errors: errorsIn(tree.rootNode, 0) };
    } finally {
      cursor.delete();
      tree.delete();
    }
  }

  private copyChildren(cursor: TreeCursor, parent: Node, comments: Node[], depth: number): void {
    if (depth > MAX_DEPTH || !cursor.gotoFirstChild()) return;
    const children: Node[] = [];
    const hasOperator = parent.kind === 'binary' || /^(augmented|unary|lexical|for_in_s)/.test(parent.type);
    do {
      const type = (this.types[cursor.nodeTypeId] ??= describe(cursor));
      const { name, kind, named, leaf } = depth === MAX_DEPTH && type.named ? TOO_DEEP : type;
      if (!named) {
        if (hasOperator && /^(operators?|kind)$/.test(cursor.currentFieldName ?? '')) parent.operator = name;
        continue;
      }
      const node = new Node(
        parent.file,
        parent,
        name,
        kind,
        cursor.currentFieldName,
        cursor.startIndex,
        cursor.endIndex,
      );
      if (name === 'comment') comments.push(node);
      else if (name !== 'line_continuation') children.push(node);
      if (!leaf) this.copyChildren(cursor, node, comments, depth + 1);
    } while (cursor.gotoNextSibling());
    // A copy has no spare capacity, which would be most of a small array.
    parent.children = children.length ? children.slice() : NO_CHILDREN;
    cursor.gotoParent();
  }
}

function errorsIn(node: SyntaxNode, depth: number): Tree['errors'] {
  if (!node.hasError) return [];
  const inner =
    node.isError || depth === MAX_DEPTH
      ? []
      : node.children.filter((child) => child !== null).flatMap((child) => errorsIn(child, depth + 1));
  return inner.length ? inner : [{ start: node.startIndex, end: node.endIndex }];
}

function describe(cursor: TreeCursor): NodeType {
  const name = cursor.nodeType;
  return { name, kind: KINDS.get(name) ?? 'other', named: cursor.nodeIsNamed, leaf: LEAF.test(name) };
}
