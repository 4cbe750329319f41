// Writes the library's types. That takes seconds, so it is done for a package and not in every build.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

export function writeTypes(outDir) {
  const { options } = ts.parseJsonConfigFileContent(
    ts.readConfigFile('tsconfig.json', ts.sys.readFile).config,
    ts.sys,
    '.',
  );
  const emitting = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true, stripInternal: true };
  const { diagnostics } = ts
    .createProgram(['src/api/index.ts'], { ...options, ...emitting, rootDir: 'src', outDir })
    .emit();
  if (diagnostics.length) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
  // Their imports have no file extensions, which Node's own resolution allows only in CommonJS.
  writeFileSync(join(outDir, 'package.json'), '{ "type": "commonjs" }\n');
}
