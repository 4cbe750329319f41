// The ESLint rules against code that saves lines at the reader's cost.
const CHANGES_A_COLLECTION = 'CallExpression[callee.property.name=/^(push|unshift|add|set|delete)$/]';
const STATEMENTS = 'ExpressionStatement, ForStatement';

const TRICKS = [
  {
    selector: 'VariableDeclarator[id.type=ArrayPattern][init.type=ArrayExpression]',
    message: 'Declare each variable on a line of its own.',
  },
  {
    selector: 'AssignmentExpression[left.type=ArrayPattern][right.type=ArrayExpression]',
    message: 'Assign each variable on a line of its own.',
  },
  {
    selector: `:not(${STATEMENTS}) > :matches(AssignmentExpression[operator!="??="], UpdateExpression)`,
    message: 'Change a variable in a statement of its own.',
  },
  {
    selector: `:matches(IfStatement, ConditionalExpression, WhileStatement) > ${CHANGES_A_COLLECTION}.test`,
    message: 'Do not use a side effect as a test.',
  },
  {
    selector: `:matches(UnaryExpression, LogicalExpression, BinaryExpression, UnaryExpression > ChainExpression) > ${CHANGES_A_COLLECTION}`,
    message: 'Do not use a side effect as a value.',
  },
  {
    selector:
      'CallExpression[callee.property.name=flatMap] > ArrowFunctionExpression > ConditionalExpression.body > ArrayExpression[elements.length=0]',
    message: 'Use filter and map, or a loop.',
  },
  {
    selector:
      'CallExpression[callee.name=Number] > :matches(BinaryExpression[operator=/^[=!<>]/], UnaryExpression[operator="!"], LogicalExpression[operator="&&"])',
    message: 'Do not count with a boolean. Write the condition out.',
  },
];

export const plainCode = {
  'no-nested-ternary': 'error',
  'no-sequences': 'error',
  'no-restricted-syntax': ['error', ...TRICKS],
};
