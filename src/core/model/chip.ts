/** Stands in a normalised value for bytes that compare by hash. */
export const CHIP = /⟦[^⟦⟧\n]{1,80} #[0-9a-f]{12}⟧/g;

export function isChip(text: string): boolean {
  return text.startsWith('⟦') && text.match(CHIP)?.[0] === text;
}
