import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { plural } from '../core/base/format';
import type { TemplateCheck } from '../template/results';
import { paint, printable, printJson, printLine } from './terminal';

interface Options {
  output?: string;
  json?: boolean;
}

const SEVERITY_STYLES = { warning: 'yellow', info: 'cyan' } as const;

export function registerTemplate(program: Command): void {
  program
    .command('template')
    .description('check whether a chat template breaks the cache of a self-hosted model')
    .argument('<file>', 'a .jinja file, tokenizer_config.json or chat_template.json')
    .option('--output <file>', 'write the template with the offered edit to this new file')
    .option('--json', 'print JSON')
    .action(async (file: string, { output, json }: Options) => {
      const report = await (await import('../api/template')).template(file);
      if (output !== undefined) await writeEdited(report.templates, output);
      if (json) return printJson(report);
      for (const check of report.templates) {
        if (report.templates.length > 1) console.log(paint('bold', `The template “${check.name}”\n`));
        printCheck(check, output);
      }
    });
}

/** A template for requests with tools is the one that an agent uses. */
async function writeEdited(checks: TemplateCheck[], output: string): Promise<void> {
  const { edit } =
    checks.find(({ name, edit }) => edit && name === 'tool_use') ?? checks.find(({ edit }) => edit) ?? {};
  if (!edit) throw new Error('No edit is offered for this template, so nothing was written.');
  await writeFile(output, edit.template, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    const reason = error.code === 'EEXIST' ? 'it exists already. Name a new file.' : error.message;
    throw new Error(`Cannot write ${output}: ${reason}`, { cause: error });
  });
}

function printCheck({ findings, edit, notes }: TemplateCheck, output: string | undefined): void {
  for (const { location, line, severity, cause, message, cure } of findings) {
    const place = `${location.file}:${location.line}${line === location.line ? '' : ` (line ${line} of the template)`}`;
    console.log(
      `${paint('bold', printable(place))}  ${paint(SEVERITY_STYLES[severity], severity)}  ${paint('dim', cause)}`,
    );
    printLine(`  ${message}`);
    printLine(`  ${cure}`);
    console.log();
  }
  if (edit) {
    console.log(paint('bold', 'With this edit, sample conversations keep their start:'));
    for (const { line, before, after } of edit.changes) {
      console.log(paint('red', printable(`  ${line} − ${before}`)));
      console.log(paint('green', printable(`  ${line} + ${after}`)));
    }
    printLine(`  ${edit.warning}`);
    printLine(
      output === undefined
        ? '  Add --output FILE to write an edited copy.'
        : `  Wrote ${output}. Give it to llama-server as --chat-template-file.`,
    );
    console.log();
  }
  for (const note of notes) console.log(paint('dim', note));
  console.log(
    findings.length
      ? `${plural(findings.length, 'finding')}.`
      : 'No findings: each sample conversation that it rendered kept its start.',
  );
}
