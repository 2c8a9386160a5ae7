// These types describe how a watched text changed.

/** A line that was added, removed or altered. */
export interface ChangedLine {
  /** The line as it was, or null if the line is new. */
  before: string | null;
  /** The line as it is, or null if the line is gone. */
  after: string | null;
  /** The line that stands above this one. */
  above: string | null;
  /** The line alone would not have been told. */
  minor: boolean;
}

/** What one check found to be different. The lines that count come first. */
export interface Difference {
  id: string;
  /** No line counts, so nothing was told. */
  minor: boolean;
  lines: ChangedLine[];
}

export interface KeptChange extends Difference {
  at: string;
}

/** A piece of a changed line. Only the pieces that differ have a mark. */
export interface Piece {
  text: string;
  mark?: 'removed' | 'added';
}

/** A change as `diff` gives it. */
export interface ChangeReport extends KeptChange {
  watcher: string;
  lines: (ChangedLine & { pieces: Piece[] })[];
}
