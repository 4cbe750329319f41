/** True comes before false, and a lower number before a higher one. */
type Trait = boolean | number;

/** Sorts by traits in order of importance. */
export function rankBy<T>(items: T[], traitsOf: (item: T) => Trait[]): T[] {
  const placed = items.map((item) => ({ item, places: traitsOf(item).map(placeOf) }));
  placed.sort((a, b) => {
    const first = a.places.findIndex((place, index) => place !== b.places[index]);
    return (a.places[first] ?? 0) - (b.places[first] ?? 0);
  });
  return placed.map(({ item }) => item);
}

function placeOf(trait: Trait): number {
  if (typeof trait === 'number') return trait;
  return trait ? 0 : 1;
}
