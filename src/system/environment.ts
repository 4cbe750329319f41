// The one way to read and set variables. Windows ignores the letter case of their names. So does `process.env` there,
// but no copy of it does, and in a worker thread it is a copy.

export type Environment = Record<string, string | undefined>;

export function variableIn<Value>(env: Record<string, Value>, name: string): Value | undefined {
  const spelling = spellingsIn(env, name).at(-1);
  return spelling === undefined ? undefined : env[spelling];
}

/** A copy in which each variable of `changes` replaces the one that the system takes for the same. Undefined unsets it. */
export function withVariables(env: Environment, ...changes: Environment[]): Environment {
  const result = { ...env };
  for (const [name, value] of changes.flatMap((change) => Object.entries(change))) {
    for (const spelling of spellingsIn(result, name)) delete result[spelling];
    if (value !== undefined) result[name] = value;
  }
  return result;
}

/** The environment that the editor was started with, without what it changed to run its own processes as Node. */
export function withoutEditorVariables(env: Environment): Environment {
  return withVariables(env, {
    ELECTRON_RUN_AS_NODE: undefined,
    VSCODE_NODE_OPTIONS: undefined,
    NODE_OPTIONS: variableIn(env, 'NODE_OPTIONS') ?? variableIn(env, 'VSCODE_NODE_OPTIONS'),
  });
}

function spellingsIn(env: object, name: string): string[] {
  if (process.platform !== 'win32') return Object.hasOwn(env, name) ? [name] : [];
  return Object.keys(env).filter((key) => key.toUpperCase() === name.toUpperCase());
}
