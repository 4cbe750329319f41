// The lines to add by hand, where no edit is safe.
import type { Remedies } from '../../site';
import type { Node } from '../../syntax/node';
import { HOLE } from '../../syntax/strings';
import { declaration, fitsTemplate, quoted, record, styleOf, template } from '../../edit/style';
import { attempt, MustStay, Refusal } from '../../edit/refusal';
import { filledIn, piecesOf } from './body';
import { isElement, type Cut } from './cut';
import { freeNames } from './reach';
import { subjectOf, type Subject } from './subject';

const LABELS: Record<Subject['kind'], string> = {
  clock: 'Current time: ',
  random: 'Id: ',
  counter: 'Count: ',
  state: 'Current state:\n',
};

export function adviceFor(
  refusal: Refusal,
  volatile: Node,
  cut: Cut | undefined,
  kind: Subject['kind'],
): Remedies['advice'] {
  const reason = refusal.message;
  // A clock or an id is a fact, whatever stands around it.
  if (refusal instanceof MustStay && kind === 'state') return { reason };
  const subject = cut && attempt(() => subjectOf([cut], kind));
  const plain: Pick<Subject, 'text' | 'values'> = {
    text: LABELS[kind] + HOLE,
    values: [{ node: kind === 'state' && cut ? cut.step.node : volatile, format: '' }],
  };
  const { text, values } = subject && !(subject instanceof Refusal) ? subject : plain;
  const style = styleOf(volatile.file);
  const comment = style.python ? '#' : '//';
  const lines: string[] = [];
  const holes = values.map((value, index) => {
    if (freeNames(value.node).some(isElement)) {
      lines.push(
        `${comment} Make \`section\` from the lines that ${value.node.file.relativePath}:${value.node.span.line} writes.`,
      );
      return 'section';
    }
    const code = value.listing ? value.listing.join(value.node.text) : value.node.text;
    if (fitsTemplate(code, style)) return code + value.format;
    const name = `value${index ? index + 1 : ''}`;
    lines.push(declaration(name, code, style));
    return name + value.format;
  });

  const message = record(
    { role: quoted('user', style), content: template(['', 'text', '\n\n', 'reminder'], style) },
    style,
  );
  const code = [
    `${comment} Take the value out of the prompt. Add this where the user's turn is stored, so that later requests repeat it.`,
    ...(kind === 'state' ? [`${comment} Leave the reminder out while it equals the last one, or copies pile up.`] : []),
    ...lines,
    declaration('reminder', filledIn(piecesOf(text), holes, style), style),
    `history.${style.python ? 'append' : 'push'}(${message})${style.end}`,
  ];
  return { reason, code: code.join('\n'), language: style.language };
}
