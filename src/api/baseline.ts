// The baseline file of `check`.
import { readFile, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { digest } from '../core/base/digest';
import { plural } from '../core/base/format';
import { isKnown, knownFinding, type KnownFinding } from '../core/gate/baseline';
import type { Offence } from '../core/gate/gate';
import type { Suspicion } from './warnings';

export const knownFindings = z.array(
  z.object({
    cause: z.string(),
    title: z.string().optional(),
    digests: z.array(z.string()).optional(),
    mostTurns: z.number().optional(),
  }),
);

const baselineFile = z.object({
  cacheblame: z.literal('baseline'),
  version: z.literal(1),
  findings: knownFindings,
  warnings: knownFindings,
});

interface Baseline {
  findings: KnownFinding[];
  warnings: KnownFinding[];
}

type Warning = Omit<Suspicion, 'severity'>;

interface Found {
  offences: Offence[];
  warnings: Warning[];
  notes: string[];
}

/** What the baseline does not list. With `update`, it first becomes the list of all that was found. */
export async function beyondBaseline(file: string, found: Found, update = false): Promise<Found> {
  const notes: string[] = [];
  if (update) {
    const findings = found.offences.map(({ finding }) => knownFinding(finding));
    notes.push(await writeBaseline(file, { findings, warnings: found.warnings.map(knownWarning) }));
  }
  const baseline = await readBaseline(file);
  if (!baseline) throw new Error(`There is no baseline ${file}. Write it with --update.`);
  const offences: Offence[] = [];
  for (const offence of found.offences) {
    const { finding } = offence;
    if (isKnown(finding, baseline.findings)) notes.push(`${finding.title} (${finding.cause}): in the baseline.`);
    else offences.push(offence);
  }
  return { offences, warnings: newWarnings(found.warnings, baseline.warnings), notes };
}

async function readBaseline(file: string): Promise<Baseline | undefined> {
  try {
    const text = new TextDecoder().decode(await readFile(file));
    return text.trim() ? baselineFile.parse(JSON.parse(text)) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    const reason = error instanceof z.ZodError ? 'it is not a baseline of version 1.' : (error as Error).message;
    throw new Error(`Cannot use the baseline ${file}: ${reason}`, { cause: error });
  }
}

/** Gives a sentence that says what it wrote. */
async function writeBaseline(file: string, baseline: Baseline): Promise<string> {
  // Reading it first keeps a mistyped name from overwriting another file.
  await readBaseline(file);
  await writeFile(file, `${JSON.stringify({ cacheblame: 'baseline', version: 1, ...baseline }, null, 2)}\n`);
  return `Wrote ${plural(baseline.findings.length + baseline.warnings.length, 'known finding')} to ${file}.`;
}

/** A warning keeps its identity when its line moves. */
function knownWarning({ cause, message, location }: Warning): KnownFinding {
  return { cause, title: location.file, digests: [digest(`${location.file} ${message.replace(/\d+/g, '')}`)] };
}

/** Each known warning excuses one, so that a second of the same kind in the same file is new. */
function newWarnings(warnings: Warning[], known: KnownFinding[]): Warning[] {
  const unused = known.flatMap(({ digests = [] }) => digests);
  const fresh: Warning[] = [];
  for (const warning of warnings) {
    const index = unused.findIndex((each) => knownWarning(warning).digests?.includes(each));
    if (index < 0) fresh.push(warning);
    else unused.splice(index, 1);
  }
  return fresh;
}
