/** A template's file in short. One that an engine gave has an address instead. */
export function templateName(file: string): string {
  return /^https?:\/\//.test(file) ? 'engine’s template' : file.replace(/^.*[\\/]/, '');
}
