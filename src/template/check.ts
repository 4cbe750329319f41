// What `cacheblame template` and the editor say about a template, with no traffic.
import type { JsonObject } from '../core/base/json';
import { describeSwitch, REWRITES } from '../core/causes/template-rewrote';
import type { RewriteKind } from '../core/model/rendering';
import { locationOf, offsetInFile, textInFile, type ChatTemplate } from './file';
import type { TemplateSpan } from './jinja/spans';
import { applyEdits, editsFor, type TagEdit } from './probe/edit';
import { probe, type Occasion, type Probe } from './probe/probe';
import { question, sample } from './probe/samples';
import { switchFor } from './probe/switches';
import type { Renderer } from './renderer';
import type { TextRange, TemplateCheck, TemplateEdit, TemplateFinding } from './results';

/** These occur on every user turn of an ordinary conversation, and an edit of one condition can cure them. */
const ON_EVERY_TURN: RewriteKind[] = ['strips-reasoning', 'moves-tools', 'moves-system', 'rewrites-history'];

const WARNING =
  'This edit can change the answers: the model was trained on the text that the original renders. Try it on your own tasks first.';

const UNTRIED: Record<Occasion, string> = {
  'user-turn': 'It could not render a plain chat, so that was not checked.',
  'tool-step': 'It could not render tool calls, so those were not checked.',
  'turn-after-tools': 'It could not render a user message after tool calls, so that was not checked.',
  'late-system': 'It refuses a system message that is not the first. Send such a notice in the user role.',
  'next-day': 'It could not render a first request, so the date was not checked.',
};

const DROPS_LATE_SYSTEM =
  'It silently leaves out a system message that is not the first. Send such a notice in the user role.';

export function checkTemplate(renderer: Renderer): TemplateCheck {
  const { template } = renderer;
  const probed = probe(renderer);
  if (probed.prompts.every((prompt) => prompt === undefined)) {
    // This throws the template's own error.
    renderer.prompt(sample([question(1)]));
  }
  if (!probed.prompts.some((prompt) => prompt?.includes(String(question(1).content)))) {
    throw new Error('it shows none of the messages that it is given, so it is no chat template');
  }
  const rewrites = [...probed.rewrites.values()].map((one) => ({
    ...one,
    switch: switchFor(renderer, one.kind, probed),
  }));
  const toEdit = rewrites.filter((one) => !one.switch && ON_EVERY_TURN.includes(one.kind)).map(({ kind }) => kind);
  const edits = toEdit.length ? editsFor(renderer, toEdit, probed) : null;

  const findings = rewrites.map(({ kind, span, switch: variables }): TemplateFinding => {
    const { cause, title, does, cost } = REWRITES[kind];
    const isCuredByEdit = edits !== null && toEdit.includes(kind);
    return {
      kind,
      cause,
      severity: ON_EVERY_TURN.includes(kind) || kind === 'prints-time' ? 'warning' : 'info',
      title,
      message: `The template ${does}. ${cost}`,
      cure: cureOf(kind, variables, isCuredByEdit),
      line: span.line,
      location: locationOf(template, span.line),
      range: rangeOf(template, span),
      switch: variables,
      isCuredByEdit,
    };
  });
  const withSeverity = (wanted: string): TemplateFinding[] => findings.filter(({ severity }) => severity === wanted);
  return {
    name: template.name,
    findings: [...withSeverity('warning'), ...withSeverity('info')],
    edit: edits && editOf(template, edits),
    notes: notesOn(probed),
  };
}

function cureOf(kind: RewriteKind, variables: JsonObject | null, isCuredByEdit: boolean): string {
  if (variables) return describeSwitch(variables);
  if (isCuredByEdit) return 'It has no switch for this. An edit fixes it, but can change the answers.';
  return ON_EVERY_TURN.includes(kind) ? 'Neither a switch nor a small edit was found for this.' : REWRITES[kind].cure;
}

function editOf(template: ChatTemplate, edits: TagEdit[]): TemplateEdit {
  return {
    warning: WARNING,
    changes: edits.map(({ span, text }) => ({
      line: span.line,
      before: template.text.slice(span.start, span.end),
      after: text,
      range: rangeOf(template, span),
      text: textInFile(template, text),
    })),
    template: applyEdits(template.text, edits),
  };
}

function rangeOf(template: ChatTemplate, { start, end }: TemplateSpan): TextRange {
  return [offsetInFile(template, start), offsetInFile(template, end)];
}

function notesOn({ untried, dropsLateSystem }: Probe): string[] {
  const notes = untried.map((occasion) => UNTRIED[occasion]);
  if (dropsLateSystem) notes.push(DROPS_LATE_SYSTEM);
  return notes;
}
