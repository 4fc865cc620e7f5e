/** Returns the same annotation id for the same key on every replay of a page, and a new id for a new key. */
export type DeriveId = (key: string) => number;

/** Keeps the ids of a page unique while elements from edits and from a reading are combined. */
export class IdRegistry {
  private readonly usedIds: Set<number>;
  private readonly deriveId: DeriveId;

  constructor(usedIds: Iterable<number>, deriveId: DeriveId) {
    this.usedIds = new Set(usedIds);
    this.deriveId = deriveId;
  }

  /** Returns `preferredId` if it is unused, and otherwise the first unused id derived from it. */
  claimId(preferredId: number): number {
    let id = preferredId;
    for (let attempt = 0; this.usedIds.has(id); attempt++) id = this.deriveId(`${preferredId}/${attempt}`);
    this.usedIds.add(id);
    return id;
  }
}
