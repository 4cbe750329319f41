import type { Source } from '../model/exchange';

/** A GitHub Actions error annotation. `place.file` is relative to the repository's root. */
export function annotation(title: string, message: string, place?: Source): string {
  const properties = Object.entries({ file: place?.file, line: place?.line, title })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escaped(String(value), /[%\r\n:,]/g)}`);
  return `::error ${properties.join(',')}::${escaped(message, /[%\r\n]/g)}`;
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, encodeURIComponent);
}
